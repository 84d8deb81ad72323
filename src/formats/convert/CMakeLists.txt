target_sources(rastrum-formats PRIVATE child.c convert.c match.c)

include(GNUInstallDirs)
file(RELATIVE_PATH lib_to_bin ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
set_source_files_properties(child.c TARGET_DIRECTORY rastrum-formats
    PROPERTIES COMPILE_DEFINITIONS RST_LIB_TO_BIN="${lib_to_bin}")
