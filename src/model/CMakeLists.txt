target_sources(rastrum PRIVATE animation.c bounds.c deform.c material.c model.c pointers.c pose.c sweep.c triangulate.c validate.c)
rastrum_cold_sources(rastrum material.c model.c pointers.c)
