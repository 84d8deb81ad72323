/* Feeds chunks of work to a device: in order on one thread, or on all threads in waves. */
#include "device/device.h"

#include <stdatomic.h>

void rst_sink_emit(rst_sink *sink, rst_batch *batch, uint32_t state)
{
    if (sink->stopped || batch->primitive_count == 0) {
        return;
    }
    const rst_device *device = sink->device;
    batch->state = rst_device_state(device, state);
    if (device->waves) {
        sink->stopped = !device->waves->submit(device->desc.user, batch, state, sink);
    } else {
        sink->result = device->desc.draw(device->desc.user, batch);
        sink->stopped = sink->result != RST_OK;
    }
}

typedef struct wave {
    rst_device *device;
    const rst_job *job;
    size_t first;
    atomic_size_t end; /* falls to the first chunk that did not fit */
} wave;

static void run_chunk(void *argument, size_t index, int worker)
{
    wave *current = argument;
    size_t chunk = current->first + index;
    size_t end = atomic_load_explicit(&current->end, memory_order_relaxed);
    if (chunk >= end) {
        return;
    }
    rst_sink sink = {.device = current->device,
                     .order = current->device->next_order + (uint32_t)chunk,
                     .worker = worker};
    current->job->run(current->job->argument, chunk, &sink);
    while (sink.stopped && chunk < end &&
           !atomic_compare_exchange_weak(&current->end, &end, chunk)) {
    }
}

static rst_result run_in_waves(rst_device *device, const rst_job *job)
{
    RST_TRY(device->waves->expect(device->desc.user, job->primitive_count));
    bool alone = false; /* a chunk that others crowded out gets the next wave's first turn */
    for (size_t first = 0; first < job->chunk_count;) {
        size_t wanted = alone ? first + 1 : job->chunk_count;
        wave current = {device, job, first, wanted};
        rst_parallel_for(device->ctx, wanted - first, run_chunk, &current);
        size_t end = current.end;
        if (end < wanted) {
            RST_TRY(
                device->waves->drain(device->desc.user, device->next_order + (uint32_t)end, alone));
        }
        alone = end == first;
        first = end;
    }
    device->next_order += (uint32_t)job->chunk_count;
    return RST_OK;
}

rst_result rst_device_run(rst_device *device, const rst_job *job)
{
    if (job->chunk_count >= UINT32_MAX - device->next_order) {
        return rst_fail(device->ctx, RST_ERR_LIMIT, "a pass holds more than 2^32 draws");
    }
    if (device->waves) {
        const bool is_whole_pass = device->is_ending && device->next_order == 0;
        device->is_ending = false;
        return is_whole_pass && device->waves->run_pass ? device->waves->run_pass(device, job)
                                                        : run_in_waves(device, job);
    }
    rst_sink sink = {.device = device};
    for (size_t chunk = 0; chunk < job->chunk_count && !sink.stopped; chunk++) {
        job->run(job->argument, chunk, &sink);
    }
    return sink.result;
}
