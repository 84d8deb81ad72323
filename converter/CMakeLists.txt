# The converter programs (channel.h). Each is built if its library is there, and nothing links them.

pkg_check_modules(CONVERTER_JSON REQUIRED QUIET IMPORTED_TARGET libcjson)
include(GNUInstallDirs)

add_library(converter_common OBJECT EXCLUDE_FROM_ALL channel.c glb.c)
target_include_directories(converter_common PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(converter_common PUBLIC rastrum PkgConfig::CONVERTER_JSON ${CMAKE_DL_LIBS} m)

# rastrum_converter(NAME SOURCES...). The library looks for it beside the file that it is part of.
function(rastrum_converter name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE converter_common)
    if(SKBUILD)
        add_dependencies(rastrum_python ${name})
        install(TARGETS ${name} DESTINATION rastrum COMPONENT python)
    elseif(RASTRUM_INSTALL)
        install(TARGETS ${name} OPTIONAL COMPONENT converters)
    endif()
    if(BUILD_SHARED_LIBS AND NOT CMAKE_INSTALL_PREFIX STREQUAL /usr)
        file(RELATIVE_PATH to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
        set_target_properties(${name} PROPERTIES
            INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${to_lib})
    endif()
    foreach(folder python/rastrum src/formats) # the second for a shared library
        file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
        file(CREATE_LINK ../../${name} ${PROJECT_BINARY_DIR}/${folder}/${name} SYMBOLIC)
    endforeach()
endfunction()

find_path(ASSIMP_INCLUDE_DIR assimp/cimport.h)
find_library(ASSIMP_LIBRARY assimp)
if(ASSIMP_INCLUDE_DIR AND ASSIMP_LIBRARY AND RASTRUM_WITH_MESHOPT)
    rastrum_converter(rastrum-convert-assimp
        assimp/animations.c assimp/collada.c assimp/main.c
        assimp/materials.c assimp/meshes.c assimp/nodes.c)
    target_include_directories(rastrum-convert-assimp SYSTEM PRIVATE ${ASSIMP_INCLUDE_DIR})
    target_link_libraries(rastrum-convert-assimp PRIVATE
        ${ASSIMP_LIBRARY} meshoptimizer::meshoptimizer)
else()
    message(STATUS "Rastrum: building without FBX, Collada and 3DS, which need assimp and meshoptimizer")
endif()

# Open CASCADE's own CMake package demands all of its modules, Tcl's and VTK's too.
find_path(OCCT_INCLUDE_DIR STEPCAFControl_Reader.hxx PATH_SUFFIXES opencascade)
if(OCCT_INCLUDE_DIR AND CMAKE_CXX_COMPILER_LOADED)
    rastrum_converter(rastrum-convert-occt occt/main.cpp)
    set_target_properties(rastrum-convert-occt PROPERTIES CXX_STANDARD 17)
    target_include_directories(rastrum-convert-occt SYSTEM PRIVATE ${OCCT_INCLUDE_DIR})
    target_compile_options(rastrum-convert-occt PRIVATE -O1) # the time goes in the library
    # Version 7.8 renamed the readers' libraries.
    foreach(names TKernel TKMath TKG3d TKGeomBase TKBRep TKTopAlgo TKMesh TKLCAF TKXCAF TKXSBase
            TKRWMesh "TKSTEP;TKDESTEP" "TKXDESTEP;TKDESTEP" "TKIGES;TKDEIGES" "TKXDEIGES;TKDEIGES")
        list(GET names 0 name)
        find_library(OCCT_${name} NAMES ${names} REQUIRED)
        target_link_libraries(rastrum-convert-occt PRIVATE ${OCCT_${name}})
    endforeach()
else()
    message(STATUS "Rastrum: building without STEP and IGES, which need Open CASCADE")
endif()
