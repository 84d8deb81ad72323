target_sources(rastrum PRIVATE batch.c colors.c icon.c immediate.c model_draw.c model_light.c
    model_order.c state.c)
rastrum_kernel_sources(rastrum batch_kernel.c fill_kernel.c)

target_sources(rastrum PRIVATE device/device.c device/state.c)
rastrum_kernel_sources(rastrum device/band_kernel.c device/bin_kernel.c device/triangle_kernel.c)
rastrum_cold_sources(rastrum device/device.c device/state.c)
