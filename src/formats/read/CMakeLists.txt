target_sources(rastrum-formats PRIVATE
    chunks.c derived_images.c disk.c load.c memo.c parts.c reader.c recenter.c recognise.c
    references.c source.c specular.c text.c textures.c whole_text.c)
if(RASTRUM_WITH_3MF)
    target_sources(rastrum-formats PRIVATE zip.c)
endif()
