target_sources(rastrum PRIVATE device.c recorder.c state.c waves.c)
