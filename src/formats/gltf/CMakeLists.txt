target_sources(rastrum-formats PRIVATE
    accessors.c animations.c buffers.c document.c draco_primitives.c materials.c meshes.c meshopt.c
    nodes.c pointers.c)
if(RASTRUM_WITH_DRACO)
    target_sources(rastrum-formats PRIVATE draco.cpp)
endif()
