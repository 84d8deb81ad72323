target_sources(rastrum-formats PRIVATE
    appearance.c classic.c geometry.c sax.c scene.c solids.c tree.c vrml1.c x3d.c xml.c)
