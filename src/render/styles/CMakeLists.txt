target_sources(rastrum PRIVATE
    palette_faces.c palette_mapping.c palette_paint.c palette_skins.c palette_style.c)
