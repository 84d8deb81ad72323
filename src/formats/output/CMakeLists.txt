target_sources(rastrum-formats PRIVATE encode.c file.c npy.c png_encode.c webp_encode.c)
