/* Builds a binary tree from the top, then merges it into wide nodes with the least total area. */
#include "pick/tree.h"

#include "base/buffer.h"
#include "pick/split.h"

#include <math.h>

enum {
    SHARED_LEVELS = 6, /* are split one at a time; each subtree below them is a task */
    SUBTREES = 1 << SHARED_LEVELS,
    THREADED_FROM = 8192, /* items */
};

/* A node of the binary tree, with the best ways to fill a wide parent's slots with it. */
typedef struct branch {
    rst_tree_box box;
    uint32_t link;                    /* if it is a leaf */
    uint32_t slots;                   /* the most it can use */
    const struct branch *halves[2];   /* NULL in a leaf */
    uint8_t to_first[RST_TREE_WIDTH]; /* [n - 1]: how many of n slots go to the first half */
    struct option {
        float area;     /* of the wide nodes that it takes, relative to this branch's */
        uint32_t nodes; /* how many those are */
    } options[];        /* [n - 1]: given n slots */
} branch;

typedef struct item_range {
    uint32_t first, count;
} item_range;

typedef struct tree_builder {
    const rst_context *ctx;
    const rst_split_kernels *kernels;
    rst_tree_item *items;
    uint32_t leaf_size;
    /* The shared levels, as a heap: range i splits into 2i and 2i + 1. */
    item_range ranges[2 * SUBTREES];
    const branch *branches[2 * SUBTREES];
    rst_arena arenas[SUBTREES];
    int level;
} tree_builder;

static double area_of(const rst_tree_box *box)
{
    double x = box->max[0] - box->min[0], y = box->max[1] - box->min[1],
           z = box->max[2] - box->min[2];
    return x * y + y * z + z * x;
}

static branch *new_branch(const tree_builder *builder, rst_arena *arena, uint32_t slots)
{
    branch *made =
        rst_arena_alloc(builder->ctx, arena, sizeof *made + slots * sizeof *made->options);
    if (made) {
        *made = (branch){.slots = slots};
    }
    return made;
}

static const branch *make_leaf(const tree_builder *builder, rst_arena *arena, item_range range)
{
    branch *leaf = new_branch(builder, arena, 1);
    if (leaf) {
        builder->kernels->finish_leaf(builder->items + range.first, range.count, &leaf->box);
        leaf->link = rst_leaf_link(range.first, range.count);
        leaf->options[0] = (struct option){0, 0};
    }
    return leaf;
}

/* With one slot a branch becomes a wide node; with more, its halves share them. */
static void weigh_options(branch *parent)
{
    const branch *a = parent->halves[0], *b = parent->halves[1];
    double whole = area_of(&parent->box), scale = whole > 0 ? 1 / whole : 0;
    float a_share = (float)(area_of(&a->box) * scale), b_share = (float)(area_of(&b->box) * scale);
    for (uint32_t n = 2; n <= parent->slots; n++) {
        uint32_t best = n > b->slots ? n - b->slots : 1;
        float least = INFINITY;
        for (uint32_t i = best; i <= RST_MIN(a->slots, n - 1); i++) {
            float area = a->options[i - 1].area * a_share + b->options[n - i - 1].area * b_share;
            best = area < least ? i : best;
            least = RST_MIN(area, least);
        }
        parent->to_first[n - 1] = (uint8_t)best;
        parent->options[n - 1] =
            (struct option){least, a->options[best - 1].nodes + b->options[n - best - 1].nodes};
    }
    struct option full = parent->options[parent->slots - 1];
    parent->options[0] = (struct option){full.area + 1, full.nodes + 1};
}

/* NULL when out of memory, now or for either half. */
static const branch *join(const tree_builder *builder, rst_arena *arena, const branch *a,
                          const branch *b)
{
    branch *parent =
        a && b ? new_branch(builder, arena, RST_MIN(a->slots + b->slots, RST_TREE_WIDTH)) : NULL;
    if (parent) {
        for (int axis = 0; axis < 3; axis++) {
            parent->box.min[axis] = RST_MIN(a->box.min[axis], b->box.min[axis]);
            parent->box.max[axis] = RST_MAX(a->box.max[axis], b->box.max[axis]);
        }
        parent->halves[0] = a;
        parent->halves[1] = b;
        weigh_options(parent);
    }
    return parent;
}

static void split_range(const tree_builder *builder, item_range range, int depth,
                        item_range halves[2])
{
    rst_tree_item *items = builder->items + range.first;
    uint32_t first = depth == 0 ? builder->kernels->split_off_large_items(items, range.count) : 0;
    if (first == 0 && depth < RST_TREE_FREE_DEPTH) {
        first = builder->kernels->split(items, range.count, builder->leaf_size);
    }
    first = first > 0 && first < range.count ? first : range.count / 2;
    halves[0] = (item_range){range.first, first};
    halves[1] = (item_range){range.first + first, range.count - first};
}

static const branch *grow(const tree_builder *builder, rst_arena *arena, item_range range,
                          int depth)
{
    if (range.count <= builder->leaf_size) {
        return make_leaf(builder, arena, range);
    }
    item_range halves[2];
    split_range(builder, range, depth, halves);
    const branch *first = grow(builder, arena, halves[0], depth + 1);
    return first ? join(builder, arena, first, grow(builder, arena, halves[1], depth + 1)) : NULL;
}

static void work_on_level(void *argument, size_t index, int worker)
{
    (void)worker;
    tree_builder *builder = argument;
    size_t at = ((size_t)1 << builder->level) + index;
    item_range range = builder->ranges[at];
    if (builder->level < SHARED_LEVELS && range.count > builder->leaf_size) {
        split_range(builder, range, builder->level, &builder->ranges[2 * at]);
    } else if (range.count > 0) {
        rst_arena arena = builder->arenas[index]; /* a copy, since its neighbours are busy too */
        builder->branches[at] = grow(builder, &arena, range, builder->level);
        builder->arenas[index] = arena;
    }
}

static const branch *grow_on_threads(rst_context *ctx, tree_builder *builder)
{
    for (builder->level = 0; builder->level <= SHARED_LEVELS; builder->level++) {
        rst_parallel_for(ctx, (size_t)1 << builder->level, work_on_level, builder);
    }
    const branch **branches = builder->branches;
    for (size_t at = SUBTREES - 1; at > 0; at--) {
        if (builder->ranges[2 * at].count > 0) {
            branches[at] = join(builder, builder->arenas, branches[2 * at], branches[2 * at + 1]);
        }
    }
    return branches[1];
}

static uint32_t write_subtree(const branch *from, rst_tree_node *nodes, uint32_t *written);

static void set_child_box(rst_tree_node *node, uint32_t slot, const rst_tree_box *box)
{
    float size = 0;
    for (int axis = 0; axis < 3; axis++) {
        size = RST_MAX(size, box->max[axis] - box->min[axis]);
    }
    /* The other terms keep the slack from being rounded away, or lost among denormals. */
    float slack = size * RST_TREE_SLACK + 0x1p-126f;
    for (int axis = 0; axis < 3; axis++) {
        node->bounds[axis][0][slot] = box->min[axis] - (slack + fabsf(box->min[axis]) * 0x1p-23f);
        node->bounds[axis][1][slot] = box->max[axis] + (slack + fabsf(box->max[axis]) * 0x1p-23f);
    }
}

static void fill_slots(const branch *from, rst_tree_node *node, uint32_t slot, uint32_t count,
                       rst_tree_node *nodes, uint32_t *written)
{
    if (count == 1) {
        set_child_box(node, slot, &from->box);
        node->links[slot] = write_subtree(from, nodes, written);
        return;
    }
    uint32_t first = from->to_first[count - 1];
    fill_slots(from->halves[0], node, slot, first, nodes, written);
    fill_slots(from->halves[1], node, slot + first, count - first, nodes, written);
}

static uint32_t write_subtree(const branch *from, rst_tree_node *nodes, uint32_t *written)
{
    if (!from->halves[0]) {
        return from->link;
    }
    uint32_t index = (*written)++;
    rst_tree_node *node = &nodes[index];
    for (uint32_t slot = from->slots; slot < RST_TREE_WIDTH; slot++) {
        for (int axis = 0; axis < 3; axis++) {
            node->bounds[axis][0][slot] = INFINITY;
            node->bounds[axis][1][slot] = -INFINITY;
        }
        node->links[slot] = 0;
    }
    fill_slots(from, node, 0, from->slots, nodes, written);
    return index;
}

static void drop_out_of_range(const rst_split_kernels *kernels, rst_tree *tree)
{
    if (!kernels->in_range(tree->items, tree->count)) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < tree->count; i++) {
            tree->items[kept] = tree->items[i];
            kept += kernels->in_range(&tree->items[kept], 1);
        }
        tree->count = kept;
    }
}

bool rst_tree_reserve(const rst_context *ctx, rst_tree *tree, size_t count)
{
    *tree = (rst_tree){.items = rst_alloc(ctx, count + RST_TREE_PADDING, sizeof *tree->items)};
    if (tree->items) {
        tree->count = (uint32_t)count;
        memset(tree->items + count, 0, RST_TREE_PADDING * sizeof *tree->items);
    }
    return tree->items != NULL;
}

bool rst_tree_build(rst_context *ctx, rst_tree *tree, uint32_t leaf_size, bool threaded)
{
    tree_builder builder = {.ctx = ctx,
                            .kernels = RST_SELECT_KERNELS(rst_split, rst_context_isa(ctx)),
                            .items = tree->items,
                            .leaf_size = leaf_size};
    drop_out_of_range(builder.kernels, tree);
    if (tree->count == 0) {
        return true;
    }
    builder.ranges[1].count = tree->count;
    const branch *root = threaded && tree->count >= THREADED_FROM && rst_context_threads(ctx) > 1
                             ? grow_on_threads(ctx, &builder)
                             : grow(&builder, builder.arenas, builder.ranges[1], 0);
    tree->nodes = root ? rst_alloc(ctx, root->options[0].nodes, sizeof *tree->nodes) : NULL;
    if (tree->nodes) {
        uint32_t written = 0;
        tree->root = write_subtree(root, tree->nodes, &written);
        tree->bounds = root->box;
    }
    for (size_t i = 0; i < SUBTREES; i++) {
        rst_arena_free(ctx, &builder.arenas[i]);
    }
    return tree->nodes != NULL;
}

void rst_tree_free(const rst_context *ctx, rst_tree *tree)
{
    rst_free(ctx, tree->items);
    rst_free(ctx, tree->nodes);
    *tree = (rst_tree){0};
}
