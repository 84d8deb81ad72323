target_sources(rastrum PRIVATE fit.c frame_camera.c orbit.c placement.c)
rastrum_cold_sources(rastrum frame_camera.c orbit.c placement.c)
