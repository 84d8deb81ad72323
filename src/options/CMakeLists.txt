target_sources(rastrum PRIVATE options.c shots.c table.c values.c)
