target_sources(rastrum PRIVATE compare.c false_color.c image.c regions.c sheet.c)
