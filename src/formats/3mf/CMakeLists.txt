target_sources(rastrum-formats PRIVATE match.c)
if(RASTRUM_WITH_3MF)
    target_sources(rastrum-formats PRIVATE
        3mf.c beams.c layers.c meshes.c painting.c resources.c slicers.c surfaces.c xml.c xml_runs.c)
endif()
