/* A smoothing group's normal at a vertex is the mean of its faces there, each weighted by the angle
 * of its corner, so that how a polygon was split does not matter (Thuermer and Wuethrich, 1998). */
#include "formats/obj/obj.h"
#include "math/dvec3.h"
#include "model/normals.h"

enum {
    MAX_GROUPS_SEARCHED = 64 /* at one vertex; past that, faces stay flat there */
};

/* Slot i belongs to the first group at position i. Further groups there get slots at the end. */
typedef struct slot {
    rst_vec3 sum;
    uint32_t group;
    uint32_t next; /* at the same position; 0 for none */
} slot;

static bool needs_normals(const obj_run *run)
{
    return run->event->statement == OBJ_F && !run->event->has[OBJ_NORMAL] && run->smoothing &&
           run->smoothing != OBJ_SMOOTHING_UNSET;
}

static rst_result find_slot(rst_reader *reader, rst_buffer *slots, uint32_t position,
                            uint32_t group, uint32_t *out)
{
    slot *all = slots->data;
    all[position].group = all[position].group ? all[position].group : group;
    *out = position;
    for (int tries = 0; all[*out].group != group; tries++) {
        *out = all[*out].next;
        if (!*out || tries == MAX_GROUPS_SEARCHED) {
            slot added = {.group = group, .next = all[position].next};
            *out = all[position].next = (uint32_t)(slots->size / sizeof added);
            return rst_append(reader, slots, &added, sizeof added);
        }
    }
    return RST_OK;
}

static rst_result add_faces(const obj_file *obj, const obj_run *run, rst_buffer *slots,
                            uint32_t *normals)
{
    const uint32_t *corners = obj_corners(run, OBJ_POSITION);
    for (size_t first = 0; first < run->event->count; first += 3) {
        dvec3 edges[3];
        for (size_t k = 0; k < 3; k++) {
            edges[k] = dvec3_subtract(dvec3_from(obj->positions[corners[first + (k + 1) % 3]]),
                                      dvec3_from(obj->positions[corners[first + k]]));
        }
        const dvec3 normal = dvec3_cross(edges[0], edges[1]);
        const double area = dvec3_length(normal);
        for (size_t k = 0; k < 3; k++) {
            uint32_t index = 0;
            RST_TRY(find_slot(obj->reader, slots, corners[first + k], run->smoothing, &index));
            if (area > 0 && isfinite(area)) {
                double angle = rst_rough_angle(area, -dvec3_dot(edges[k], edges[(k + 2) % 3]));
                rst_vec3 *sum = &((slot *)slots->data)[index].sum;
                *sum = dvec3_round(
                    dvec3_add(dvec3_from(*sum), dvec3_scale(normal, RST_MAX(angle, 1e-4) / area)));
            }
            if (normals) {
                normals[first + k] = (uint32_t)obj->counts[OBJ_NORMAL] + index;
            }
        }
    }
    return RST_OK;
}

static rst_result smooth(obj_file *obj, obj_run *runs, size_t count, bool own_indices,
                         rst_buffer *slots)
{
    rst_reader *reader = obj->reader;
    size_t bytes = obj->counts[OBJ_POSITION] * sizeof(slot);
    RST_NEED(reader, rst_buffer_push(reader->ctx, slots, bytes));
    memset(slots->data, 0, bytes);
    for (size_t i = 0; i < count; i++) {
        if (needs_normals(&runs[i])) {
            uint32_t *normals =
                own_indices ? rst_scratch(reader, runs[i].event->count, sizeof *normals) : NULL;
            RST_NEED(reader, normals || !own_indices);
            RST_TRY(add_faces(obj, &runs[i], slots, normals));
            runs[i].normals = normals;
            runs[i].has_normals = true;
        }
    }
    size_t given = obj->counts[OBJ_NORMAL];
    size_t added = slots->size / sizeof(slot);
    rst_vec3 *all =
        given + added < UINT32_MAX ? rst_alloc(reader->ctx, given + added, sizeof *all) : NULL;
    RST_NEED(reader, all);
    memcpy(all, obj->normals, given * sizeof *all);
    for (size_t i = 0; i < added; i++) {
        dvec3 sum = dvec3_from(((const slot *)slots->data)[i].sum);
        all[given + i] = dvec3_dot(sum, sum) > 0 ? dvec3_round(dvec3_unit(sum)) : (rst_vec3){0};
    }
    rst_free(reader->ctx, obj->normals);
    obj->normals = all;
    obj->counts[OBJ_NORMAL] += added;
    return RST_OK;
}

rst_result rst_obj_smooth(obj_file *obj, obj_run *runs, size_t count)
{
    uint32_t group = 0;
    bool own_indices = obj->counts[OBJ_NORMAL] > 0;
    for (size_t i = 0; i < count; i++) {
        if (needs_normals(&runs[i])) {
            own_indices |= group && group != runs[i].smoothing;
            group = runs[i].smoothing;
        }
    }
    rst_buffer slots = {0};
    rst_result result = group ? smooth(obj, runs, count, own_indices, &slots) : RST_OK;
    rst_buffer_free(obj->reader->ctx, &slots);
    return result;
}
