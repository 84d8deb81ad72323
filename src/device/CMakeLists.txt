target_sources(rastrum PRIVATE device.c recorder.c state.c waves.c)
rastrum_cold_sources(rastrum device.c)
