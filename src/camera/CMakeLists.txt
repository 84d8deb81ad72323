target_sources(rastrum PRIVATE fit.c frame_camera.c orbit.c placement.c)
