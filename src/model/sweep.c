/* Triangulates an outline in one upward sweep: the decomposition into monotone pieces and their
 * triangulation (Garey, Johnson, Preparata and Tarjan, 1978; de Berg et al., Computational
 * Geometry, chapter 3), done at once.
 *
 * The sweep line cuts the inside into regions, which a treap keeps from left to right. What is not
 * yet triangulated of a region is a chain of reflex corners along one of its sides. Where two
 * regions have merged there are two chains, until the next corner in the region closes one. */
#include "model/outline.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_COINCIDENT = 32 /* corners at one point that are searched for bridges */
};

typedef enum side {
    LEFT,
    RIGHT
} side;

typedef struct chain_node {
    uint32_t corner;
    struct chain_node *below;
} chain_node;

typedef struct chain {
    chain_node *top; /* NULL: no chain */
    side side;
} chain;

/* An edge is known by the corner that it starts at. Those on the left run downwards. */
typedef struct region {
    uint32_t edges[2];
    chain chains[2]; /* the second only after a merge */
    struct region *parent, *children[2];
    uint32_t priority;
} region;

typedef struct event {
    double y, x;
    uint32_t corner;
    uint32_t edges_above; /* of corners at one point, those that end edges come first */
} event;

typedef struct sweep {
    rst_corner *corners;
    region **region_of; /* each edge that the line cuts */
    region *root, *free_regions;
    chain_node *free_nodes;
    uint32_t *out, *out_end;
    double area; /* of the triangles, each counted as positive */
    bool failed;
} sweep;

static bool is_above(const rst_corner *a, const rst_corner *b)
{
    return a->y != b->y ? a->y > b->y : a->x > b->x;
}

static int compare_events(const void *first, const void *second)
{
    const event *a = first, *b = second;
    if (a->y != b->y || a->x != b->x) {
        return (a->y != b->y ? a->y > b->y : a->x > b->x) ? 1 : -1;
    }
    return a->edges_above != b->edges_above ? (int)a->edges_above - (int)b->edges_above
                                            : (a->corner > b->corner) - (a->corner < b->corner);
}

static void link_corners(rst_corner *corners, uint32_t from, uint32_t to)
{
    corners[from].next = to;
    corners[to].previous = from;
}

/* Removes repeated points and spikes of no width, from a corner on. */
static void tidy(rst_corner *corners, uint32_t at)
{
    while (!corners[at].removed) {
        rst_corner *c = &corners[at];
        if (!rst_coincide(c, &corners[c->next]) &&
            !rst_coincide(&corners[c->previous], &corners[c->next])) {
            return;
        }
        c->removed = true;
        link_corners(corners, c->previous, c->next);
        at = c->previous;
    }
}

/* A hole is joined to its outline by an edge that is walked both ways. Without it, they are two
 * loops. `u` and `w` lie at one point. */
static void cut_bridge(rst_corner *corners, uint32_t u, uint32_t w)
{
    const uint32_t after_u = corners[u].next, before_w = corners[w].previous;
    if (u == w || corners[u].removed || corners[w].removed || after_u == before_w ||
        !rst_coincide(&corners[after_u], &corners[before_w])) {
        return;
    }
    const uint32_t after_w = corners[w].next, beyond = corners[after_u].next;
    if (after_w == u || beyond == before_w) {
        return;
    }
    corners[w].removed = corners[after_u].removed = true;
    link_corners(corners, u, after_w);
    link_corners(corners, before_w, beyond);
    tidy(corners, u);
    tidy(corners, before_w);
}

static size_t sort_events(const rst_corner *corners, size_t count, event *events)
{
    size_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const rst_corner *c = &corners[i];
        if (!c->removed) {
            events[kept++] = (event){c->y, c->x, i,
                                     (uint32_t)is_above(&corners[c->previous], c) +
                                         is_above(&corners[c->next], c)};
        }
    }
    qsort(events, kept, sizeof *events, compare_events);
    return kept;
}

static size_t list_events(rst_corner *corners, size_t count, event *events)
{
    for (uint32_t i = 0; i < count; i++) {
        tidy(corners, i);
    }
    size_t kept = sort_events(corners, count, events);
    bool touches = false;
    for (size_t i = 0; i < kept; i++) {
        for (size_t k = i + 1; k < RST_MIN(kept, i + MAX_COINCIDENT) &&
                               events[k].x == events[i].x && events[k].y == events[i].y;
             k++) {
            cut_bridge(corners, events[i].corner, events[k].corner);
            cut_bridge(corners, events[k].corner, events[i].corner);
            touches = true;
        }
    }
    return touches ? sort_events(corners, count, events) : kept;
}

/* Lifts a region above its parent. */
static void rotate_up(sweep *s, region *r)
{
    region *parent = r->parent;
    int own = parent->children[RIGHT] == r;
    region *inner = parent->children[own] = r->children[!own];
    if (inner) {
        inner->parent = parent;
    }
    r->parent = parent->parent;
    *(r->parent ? &r->parent->children[r->parent->children[RIGHT] == parent] : &s->root) = r;
    r->children[!own] = parent;
    parent->parent = r;
}

/* Adds a region at a corner whose edges both go up; *left is the one before it, or NULL. */
static region *insert_region(sweep *s, uint32_t corner, region **left)
{
    const rst_corner *c = &s->corners[corner];
    uint32_t hash = (corner + 1) * 0x9e3779b1u;
    region *added = s->free_regions++;
    *added = (region){.priority = (hash ^ hash >> 15) * 0x85ebca6bu};
    region **link = &s->root;
    *left = NULL;
    while (*link) {
        region *r = added->parent = *link;
        const rst_corner *top = &s->corners[r->edges[LEFT]], *bottom = &s->corners[top->next];
        double turn = rst_orientation(top, bottom, c);
        if (turn == 0) { /* it touches the edge, so its own edges decide */
            turn = rst_orientation(top, bottom, &s->corners[c->previous]) +
                   rst_orientation(top, bottom, &s->corners[c->next]);
        }
        *left = turn > 0 ? r : *left;
        link = &r->children[turn > 0];
    }
    *link = added;
    while (added->parent && added->priority > added->parent->priority) {
        rotate_up(s, added);
    }
    return added;
}

static void remove_region(sweep *s, region *r)
{
    for (region **kids = r->children; kids[LEFT] || kids[RIGHT];) {
        rotate_up(s, !kids[RIGHT] || (kids[LEFT] && kids[LEFT]->priority > kids[RIGHT]->priority)
                         ? kids[LEFT]
                         : kids[RIGHT]);
    }
    *(r->parent ? &r->parent->children[r->parent->children[RIGHT] == r] : &s->root) = NULL;
}

static chain start_chain(sweep *s, uint32_t corner)
{
    *s->free_nodes = (chain_node){corner};
    return (chain){s->free_nodes++};
}

/* Cuts triangles off the top of a chain: all, or those that `corner` sees from the same side. */
static void cut_triangles(sweep *s, chain *c, uint32_t corner, bool all)
{
    for (; c->top->below && !s->failed; c->top = c->top->below) {
        const uint32_t triangle[3] = {c->top->below->corner,
                                      c->side == LEFT ? corner : c->top->corner,
                                      c->side == LEFT ? c->top->corner : corner};
        double area = rst_orientation(&s->corners[triangle[0]], &s->corners[triangle[1]],
                                      &s->corners[triangle[2]]);
        if (area <= 0 && !all) {
            return;
        }
        s->area += fabs(area);
        s->failed = s->out == s->out_end;
        if (!s->failed) {
            s->out = (uint32_t *)memcpy(s->out, triangle, sizeof triangle) + 3;
        }
    }
}

static chain extend_chain(sweep *s, chain c, uint32_t corner, side on)
{
    chain_node *latest = c.top;
    cut_triangles(s, &c, corner, c.side != on);
    if (c.side != on) {
        latest->below = NULL;
        c.top = latest;
    }
    *s->free_nodes = (chain_node){corner, c.top};
    return (chain){s->free_nodes++, on};
}

/* Takes a corner on one side of a region, which is left with one chain. */
static void advance(sweep *s, region *r, uint32_t corner, side on)
{
    if (r->chains[RIGHT].top) {
        cut_triangles(s, &r->chains[on], corner, true);
        r->chains[LEFT] = r->chains[!on];
        r->chains[RIGHT].top = NULL;
    }
    r->chains[LEFT] = extend_chain(s, r->chains[LEFT], corner, on);
}

static void set_edge(sweep *s, region *r, side on, uint32_t edge)
{
    r->edges[on] = edge;
    s->region_of[edge] = r;
}

/* A convex corner starts a region, and a reflex one splits the region that it lies in. */
static void open_region(sweep *s, uint32_t corner)
{
    const rst_corner *c = &s->corners[corner];
    region *left = NULL;
    region *added = insert_region(s, corner, &left);
    set_edge(s, added, LEFT, c->previous);
    if (rst_orientation(&s->corners[c->previous], c, &s->corners[c->next]) >= 0 || !left) {
        set_edge(s, added, RIGHT, corner);
        added->chains[LEFT] = start_chain(s, corner);
        return;
    }
    chain halves[2] = {left->chains[LEFT], left->chains[RIGHT]};
    if (!halves[RIGHT].top) {
        /* The diagonal goes to the chain's top, and the chain lies across it. */
        halves[RIGHT] = halves[LEFT];
        halves[halves[LEFT].side] = start_chain(s, halves[LEFT].top->corner);
    }
    set_edge(s, added, RIGHT, left->edges[RIGHT]);
    set_edge(s, left, RIGHT, corner);
    left->chains[LEFT] = extend_chain(s, halves[LEFT], corner, RIGHT);
    left->chains[RIGHT].top = NULL;
    added->chains[LEFT] = extend_chain(s, halves[RIGHT], corner, LEFT);
}

/* Both edges end here: a region does too, or two merge. */
static void close_region(sweep *s, uint32_t corner, region *left, region *right)
{
    if (left == right) {
        for (int k = LEFT; k <= RIGHT && left->chains[k].top; k++) {
            cut_triangles(s, &left->chains[k], corner, true);
        }
    } else {
        advance(s, left, corner, RIGHT);
        advance(s, right, corner, LEFT);
        left->chains[RIGHT] = right->chains[LEFT];
        set_edge(s, left, RIGHT, right->edges[RIGHT]);
    }
    remove_region(s, right);
}

static void handle(sweep *s, const event *e)
{
    const rst_corner *c = &s->corners[e->corner];
    if (e->edges_above == 2) {
        open_region(s, e->corner);
    } else if (e->edges_above == 0) {
        close_region(s, e->corner, s->region_of[c->previous], s->region_of[e->corner]);
    } else {
        side on = is_above(&s->corners[c->next], c) ? RIGHT : LEFT;
        region *r = s->region_of[on == RIGHT ? c->previous : e->corner];
        advance(s, r, e->corner, on);
        set_edge(s, r, on, on == RIGHT ? e->corner : c->previous);
    }
}

rst_result rst_sweep_outline(const rst_context *ctx, rst_corner *corners, size_t count,
                             uint32_t *triangles)
{
    double area = 0;
    for (size_t i = 1; i + 1 < count; i++) {
        area += rst_orientation(corners, &corners[i], &corners[i + 1]);
    }
    event *events = rst_alloc(
        ctx, count, sizeof *events + sizeof(region) + 3 * sizeof(chain_node) + sizeof(void *));
    if (!events) {
        return RST_ERR_MEMORY;
    }
    region *regions = (region *)(events + count);
    chain_node *nodes = (chain_node *)(regions + count);
    sweep s = {corners,   (region **)(nodes + 3 * count), NULL, regions, nodes,
               triangles, triangles + 3 * (count - 2)};
    size_t kept = list_events(corners, count, events);
    for (size_t i = 0; i < kept && !s.failed; i++) {
        handle(&s, &events[i]);
    }
    rst_free(ctx, events);
    /* Corners that were removed leave triangles of no area. */
    memset(s.out, 0, (size_t)(s.out_end - s.out) * sizeof *s.out);
    return !s.failed && fabs(s.area - area) <= 1e-6 * area ? RST_OK : RST_ERR_FORMAT;
}
