target_sources(rastrum PRIVATE options.c scene.c shots.c table.c values.c)
