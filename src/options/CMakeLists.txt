target_sources(rastrum PRIVATE options.c scene.c shots.c table.c values.c)
rastrum_cold_sources(rastrum options.c scene.c shots.c table.c values.c)
