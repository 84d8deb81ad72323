# `cmake --install`: libraries, headers, the command, a CMake package and pkg-config files.
# `cpack`: the same as Debian packages.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(libraries rastrum)
set(left_out REGEX "/(classic_model|formats|info|output|views)\\.h$" EXCLUDE)
if(RASTRUM_FORMATS)
    list(APPEND libraries rastrum-formats)
    set(left_out "")
    set_target_properties(rastrum-formats PROPERTIES EXPORT_NAME formats)
    install(TARGETS rastrum_command)
endif()

if(RASTRUM_VIEWER)
    install(TARGETS rastrum-view)
endif()

# Before 1.0, a minor version may change the interface.
set_target_properties(${libraries} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
install(DIRECTORY include/rastrum TYPE INCLUDE ${left_out})
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# The command and librastrum-formats find their libraries under a prefix that the loader does not search.
if(RASTRUM_FORMATS AND BUILD_SHARED_LIBS AND NOT DEFINED CMAKE_INSTALL_RPATH
        AND NOT CMAKE_INSTALL_PREFIX STREQUAL /usr)
    set(origin $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(rastrum_command PROPERTIES INSTALL_RPATH ${origin}/${bin_to_lib})
    if(RASTRUM_VIEWER)
        set_target_properties(rastrum-view PROPERTIES INSTALL_RPATH ${origin}/${bin_to_lib})
    endif()
    set_target_properties(rastrum-formats PROPERTIES INSTALL_RPATH ${origin})
endif()

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/rastrum)
set(generated ${PROJECT_BINARY_DIR}/install)
configure_file(cmake/rastrum-config.cmake.in ${generated}/rastrum-config.cmake @ONLY)
write_basic_package_version_file(${generated}/rastrum-config-version.cmake
    COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/rastrum-config.cmake ${generated}/rastrum-config-version.cmake src/base/Shaders.cmake
    DESTINATION ${package_directory})

# rastrum_install_library(NAME DESCRIPTION [REQUIRES ...] [STATIC_REQUIRES ...] [STATIC_LIBS ...])
# Only one kind of library is installed, so a static one's needs are not private to pkg-config.
function(rastrum_install_library name description)
    cmake_parse_arguments(pc "" "" "REQUIRES;STATIC_REQUIRES;STATIC_LIBS" ${ARGN})
    install(TARGETS ${name} EXPORT ${name} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT ${name} NAMESPACE rastrum:: DESTINATION ${package_directory}
        FILE ${name}.targets.cmake)

    set(requires ${pc_REQUIRES})
    set(libs ${name})
    if(NOT BUILD_SHARED_LIBS)
        list(APPEND requires ${pc_STATIC_REQUIRES})
        list(APPEND libs ${pc_STATIC_LIBS})
    endif()
    list(JOIN requires " " requires)
    list(JOIN libs " -l" libs)
    file(RELATIVE_PATH to_headers
        ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    configure_file(cmake/library.pc.in ${generated}/${name}.pc @ONLY)
    install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

rastrum_install_library(rastrum ${PROJECT_DESCRIPTION} STATIC_LIBS pthread m)
if(RASTRUM_FORMATS)
    rastrum_install_library(rastrum-formats "Model readers and image codecs for Rastrum"
        REQUIRES rastrum
        STATIC_REQUIRES ${RASTRUM_CODEC_MODULES}
        STATIC_LIBS ${RASTRUM_CODEC_LIBRARIES})
endif()

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The Rastrum authors")
    set(CPACK_PACKAGE_DESCRIPTION "The rastrum command, and the libraries with their headers.")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ${BUILD_SHARED_LIBS})

    # The converters' libraries are large, so they get a package of their own.
    set(CPACK_DEB_COMPONENT_INSTALL ON)
    set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_NAME rastrum)
    set(CPACK_DEBIAN_CONVERTERS_PACKAGE_DEPENDS "rastrum (= ${PROJECT_VERSION})")
    set(CPACK_DEBIAN_CONVERTERS_DESCRIPTION "Lets Rastrum read FBX, Collada, 3DS, STEP and IGES.")
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/src)

    # dpkg-shlibdeps cannot see the libraries that are opened on first use.
    set(recommended rastrum-converters)
    foreach(library IN LISTS RASTRUM_CODEC_LOADED)
        file(REAL_PATH ${library} library)
        execute_process(COMMAND dpkg-query --search ${library} OUTPUT_VARIABLE owner ERROR_QUIET)
        string(REGEX MATCH "^[^:]+" owner "${owner}")
        list(APPEND recommended ${owner})
    endforeach()
    list(JOIN recommended ", " CPACK_DEBIAN_UNSPECIFIED_PACKAGE_RECOMMENDS)
    include(CPack)
endif()
