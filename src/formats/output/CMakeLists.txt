target_sources(rastrum-formats PRIVATE
    encode.c exr_encode.c file.c frame_outputs.c npy.c picture_cache.c png_encode.c webp_encode.c)
