target_sources(rastrum-formats PRIVATE decode.c footer.c item.c reader.c texels.c)
