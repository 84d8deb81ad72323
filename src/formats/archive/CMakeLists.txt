target_sources(rastrum-formats PRIVATE gzip.c zip.c)
