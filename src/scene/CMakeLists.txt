target_sources(rastrum PRIVATE
    canvas.c cloud.c coats.c creases.c framing.c geometry.c lights.c looks.c picking.c renderer.c shadows.c
    stage.c strays.c surfaces.c textures.c)
rastrum_kernel_sources(rastrum pixel_kernel.c vertex_kernel.c)
target_sources(rastrum PRIVATE
    palette_faces.c palette_mapping.c palette_paint.c palette_skins.c palette_style.c)
