target_sources(rastrum-formats PRIVATE match.c)
if(RASTRUM_WITH_3MF)
    target_sources(rastrum-formats PRIVATE 3mf.c meshes.c package.c resources.c)
endif()
