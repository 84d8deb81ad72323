target_sources(rastrum PRIVATE device.c recorder.c screen_draw.c state.c waves.c)
