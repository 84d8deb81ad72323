target_sources(rastrum-formats PRIVATE cameras_read.c cameras_write.c model_info.c writer.c)
