/* A smoothing group's normal at a vertex is the mean of its faces there, each weighted by the angle
 * of its corner, so that how a polygon was split does not matter (Thuermer and Wuethrich, 1998). */
#include "formats/obj/obj.h"
#include "math/dvec3.h"
#include "model/normals.h"

enum {
    MAX_GROUPS_SEARCHED = 64, /* at one vertex; past that, faces stay flat there */
    LEAST_NORMALS_PER_TASK = 8192,
    MAX_TASKS = 8, /* as each reads all indices */
};

static bool needs_normals(const obj_run *run)
{
    return run->event->statement == OBJ_F && !run->event->has[OBJ_NORMAL] && run->smoothing &&
           run->smoothing != OBJ_SMOOTHING_UNSET;
}

/* A normal to be made. Slot i belongs to the first group at position i, and further groups there
 * get slots at the end. */
typedef struct slot {
    uint32_t group;
    uint32_t next; /* at the same position; 0 for none */
} slot;

static rst_result find_slot(rst_reader *reader, rst_buffer *slots, uint32_t position,
                            uint32_t group, uint32_t *out)
{
    slot *all = slots->data;
    all[position].group = all[position].group ? all[position].group : group;
    *out = position;
    for (int tries = 0; all[*out].group != group; tries++) {
        *out = all[*out].next;
        if (!*out || tries == MAX_GROUPS_SEARCHED) {
            slot added = {group, all[position].next};
            *out = all[position].next = (uint32_t)(slots->size / sizeof added);
            return rst_append(reader, slots, &added, sizeof added);
        }
    }
    return RST_OK;
}

/* Gives each corner the index of its normal, which comes after the file's own. */
static rst_result number_normals(const obj_file *obj, obj_run *runs, size_t count,
                                 rst_buffer *slots)
{
    rst_reader *reader = obj->reader;
    const size_t bytes = obj->counts[OBJ_POSITION] * sizeof(slot);
    RST_NEED(reader, rst_buffer_push(reader->ctx, slots, bytes));
    memset(slots->data, 0, bytes);
    for (obj_run *run = runs; run < runs + count; run++) {
        if (!needs_normals(run)) {
            continue;
        }
        const uint32_t *corners = obj_corners(run, OBJ_POSITION);
        uint32_t *normals = rst_scratch(reader, run->event->count, sizeof *normals);
        RST_NEED(reader, run->normals = normals);
        for (size_t i = 0; i < run->event->count; i++) {
            RST_TRY(find_slot(reader, slots, corners[i], run->smoothing, &normals[i]));
            normals[i] += (uint32_t)obj->counts[OBJ_NORMAL];
        }
    }
    return RST_OK;
}

/* Adds the run's faces to the `count` normals from `first` on, and to no others. */
static void add_faces(const obj_file *obj, const obj_run *run, uint32_t first, uint32_t count)
{
    const uint32_t *corners = obj_corners(run, OBJ_POSITION);
    const uint32_t *end = corners + run->event->count;
    for (const uint32_t *normals = obj_corners(run, OBJ_NORMAL); corners < end;
         corners += 3, normals += 3) {
        if (normals[0] - first >= count && normals[1] - first >= count &&
            normals[2] - first >= count) {
            continue;
        }
        const dvec3 a = dvec3_from(obj->positions[corners[0]]);
        const dvec3 b = dvec3_from(obj->positions[corners[1]]);
        const dvec3 c = dvec3_from(obj->positions[corners[2]]);
        const dvec3 edges[3] = {dvec3_subtract(b, a), dvec3_subtract(c, b), dvec3_subtract(a, c)};
        const dvec3 cross = dvec3_cross(edges[0], edges[1]);
        const double sine = dvec3_length(cross); /* of each corner, times its two edges' lengths */
        if (!(sine > 0 && isfinite(sine))) {
            continue;
        }
        const rst_vec3 normal = dvec3_round(dvec3_scale(cross, 1 / sine));
        RST_UNROLL
        for (int k = 0; k < 3; k++) {
            if (normals[k] - first < count) {
                const double cosine = -dvec3_dot(edges[k], edges[(k + 2) % 3]);
                const float angle = (float)rst_rough_angle(sine, cosine);
                const float weight = RST_MAX(angle, 1e-4f);
                rst_vec3 *sum = &obj->normals[normals[k]];
                *sum = (rst_vec3){sum->x + normal.x * weight, sum->y + normal.y * weight,
                                  sum->z + normal.z * weight};
            }
        }
    }
}

typedef struct smoothing_job {
    const obj_file *obj;
    const obj_run *runs;
    size_t run_count;
    size_t first, end, each; /* of the normals */
} smoothing_job;

/* A task makes a range of the normals, from the faces in the file's order. So the sums are the same
 * for any number of tasks. */
static void make_normals(void *argument, size_t index, int worker)
{
    (void)worker;
    const smoothing_job *job = argument;
    const size_t first = job->first + index * job->each;
    const size_t count = RST_MIN(job->each, job->end - first);
    rst_vec3 *normals = memset(job->obj->normals + first, 0, count * sizeof *normals);
    for (size_t i = 0; i < job->run_count; i++) {
        if (needs_normals(&job->runs[i])) {
            add_faces(job->obj, &job->runs[i], (uint32_t)first, (uint32_t)count);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const dvec3 sum = dvec3_from(normals[i]);
        const double length = dvec3_length(sum);
        normals[i] = length > 0 ? dvec3_round(dvec3_scale(sum, 1 / length)) : (rst_vec3){0};
    }
}

static rst_result append_normals(obj_file *obj, const obj_run *runs, size_t run_count, size_t added)
{
    rst_context *ctx = obj->reader->ctx;
    const size_t given = obj->counts[OBJ_NORMAL];
    rst_vec3 *all = given + added < UINT32_MAX ? rst_alloc(ctx, given + added, sizeof *all) : NULL;
    RST_NEED(obj->reader, all);
    memcpy(all, obj->normals, given * sizeof *all);
    rst_free(ctx, obj->normals);
    obj->normals = all;
    obj->counts[OBJ_NORMAL] += added;

    const size_t tasks = (size_t)RST_MIN(rst_context_threads(ctx), MAX_TASKS);
    const size_t each = RST_MAX(added / tasks + 1, LEAST_NORMALS_PER_TASK);
    rst_parallel_for(ctx, (added + each - 1) / each, make_normals,
                     &(smoothing_job){obj, runs, run_count, given, given + added, each});
    return RST_OK;
}

rst_result rst_obj_smooth(obj_file *obj, obj_run *runs, size_t count)
{
    uint32_t group = 0;
    bool own_indices = obj->counts[OBJ_NORMAL] > 0; /* else a normal has its position's index */
    for (size_t i = 0; i < count; i++) {
        if (needs_normals(&runs[i])) {
            own_indices |= group && group != runs[i].smoothing;
            group = runs[i].smoothing;
            runs[i].has_normals = true;
        }
    }
    if (!group) {
        return RST_OK;
    }
    rst_buffer slots = {0};
    const rst_result result = own_indices ? number_normals(obj, runs, count, &slots) : RST_OK;
    const size_t added = own_indices ? slots.size / sizeof(slot) : obj->counts[OBJ_POSITION];
    rst_buffer_free(obj->reader->ctx, &slots);
    return result == RST_OK ? append_normals(obj, runs, count, added) : result;
}
