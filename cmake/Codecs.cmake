# Finds the optional libraries of librastrum-formats.

set(RASTRUM_WITHOUT_CODECS "" CACHE STRING
    "Codecs to leave out even if they are installed: 3mf;avif;draco;exr;jpeg;meshopt;png;stb;webp;x3d;zstd")

if(NOT RASTRUM_FORMATS)
    return()
endif()

# Tools that bundle a wheel's libraries see only those that are linked, and rename them. So a wheel
# opens an empty library that links the real one, and whose file name this sets `soname` to.
function(rastrum_add_wheel_stub library)
    set(stub rastrum-${soname})
    file(CONFIGURE OUTPUT stub.c CONTENT "typedef int empty;\n")
    add_library(${stub} MODULE ${CMAKE_CURRENT_BINARY_DIR}/stub.c)
    set_target_properties(${stub} PROPERTIES PREFIX "" SUFFIX "" INSTALL_RPATH_USE_LINK_PATH ON)
    target_link_libraries(${stub} PRIVATE -Wl,--no-as-needed ${library})
    set_property(GLOBAL APPEND PROPERTY RASTRUM_WHEEL_STUBS ${stub})
    set(soname ${stub} PARENT_SCOPE)
endfunction()

# rastrum_codec(NAME [LINK MODULE...] [LOAD MODULE LIBRARY] [LACKS WHAT]) sets RASTRUM_WITH_NAME,
# and RST_WITH_NAME for the sources. A library under LOAD is not linked, but opened on first use
# as RST_NAME_SONAME; RASTRUM_CODEC_LOADED lists those.
function(rastrum_codec name)
    cmake_parse_arguments(codec "" "" "LINK;LOAD;LACKS" ${ARGN})
    string(TOUPPER ${name} upper)
    list(POP_FRONT codec_LOAD module library)
    rastrum_missing_modules(missing ${codec_LINK} ${module})
    list(APPEND missing ${codec_LACKS})
    if(module AND NOT missing)
        find_library(RASTRUM_${upper}_LIBRARY ${library} HINTS ${RASTRUM_HAS_${module}_LIBDIR})
        execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${RASTRUM_${upper}_LIBRARY}
            OUTPUT_VARIABLE headers ERROR_QUIET)
        if(headers MATCHES "SONAME +([^\n]+)")
            set(soname ${CMAKE_MATCH_1})
        elseif(RASTRUM_${upper}_LIBRARY)
            file(REAL_PATH ${RASTRUM_${upper}_LIBRARY} soname)
        else()
            set(missing ${library})
        endif()
    endif()

    set(built 0)
    if(name IN_LIST RASTRUM_WITHOUT_CODECS)
        message(STATUS "Rastrum: leaving out the ${name} codec")
    elseif(missing)
        list(JOIN missing ", " missing)
        message(NOTICE "Rastrum: building without the ${name} codec, which needs ${missing}.")
    else()
        set(built 1)
        list(APPEND RASTRUM_CODEC_MODULES ${codec_LINK})
        if(module)
            if(SKBUILD AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
                rastrum_add_wheel_stub(${RASTRUM_${upper}_LIBRARY})
            endif()
            list(APPEND RASTRUM_CODEC_LOADED ${RASTRUM_${upper}_LIBRARY})
            list(APPEND RASTRUM_CODEC_INCLUDE_DIRS ${RASTRUM_HAS_${module}_INCLUDE_DIRS})
            list(APPEND RASTRUM_CODEC_DEFINITIONS RST_${upper}_SONAME="${soname}")
        endif()
    endif()
    list(APPEND RASTRUM_CODEC_DEFINITIONS RST_WITH_${upper}=${built})
    set(RASTRUM_WITH_${upper} ${built} PARENT_SCOPE)
    foreach(list MODULES LOADED INCLUDE_DIRS DEFINITIONS)
        set(RASTRUM_CODEC_${list} "${RASTRUM_CODEC_${list}}" PARENT_SCOPE)
    endforeach()
endfunction()

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
    set(lacks_cxx "a C++ compiler")
    unset(CMAKE_CXX_COMPILER CACHE) # so that the next run looks again
endif()
find_package(meshoptimizer CONFIG QUIET) # it has no pkg-config file
if(NOT meshoptimizer_FOUND)
    set(lacks_meshopt meshoptimizer)
endif()

rastrum_codec(3mf LINK expat libisal libzip)
rastrum_codec(avif LOAD libavif avif)
rastrum_codec(draco LINK draco LACKS ${lacks_cxx})
rastrum_codec(exr LOAD OpenEXR OpenEXRCore)
rastrum_codec(jpeg LINK libjpeg)
rastrum_codec(meshopt LACKS ${lacks_meshopt} ${lacks_cxx})
rastrum_codec(png LINK libisal spng)
rastrum_codec(stb LINK stb)
rastrum_codec(webp LINK libwebp libwebpmux)
rastrum_codec(x3d LINK expat)
rastrum_codec(zstd LOAD libzstd zstd)
list(REMOVE_DUPLICATES RASTRUM_CODEC_MODULES)
pkg_check_modules(RASTRUM_CODECS REQUIRED QUIET IMPORTED_TARGET ${RASTRUM_CODEC_MODULES})

# The C++ runtime is named, so that programs in C alone can link a static library.
if(RASTRUM_WITH_DRACO OR RASTRUM_WITH_MESHOPT)
    enable_language(CXX)
    set(RASTRUM_CXX_RUNTIME ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
    list(FILTER RASTRUM_CXX_RUNTIME INCLUDE REGEX "c\\+\\+")
endif()

# What a static librastrum-formats needs beside RASTRUM_CODEC_MODULES.
set(RASTRUM_CODEC_LIBRARIES ${RASTRUM_CXX_RUNTIME} ${CMAKE_DL_LIBS})
if(RASTRUM_WITH_MESHOPT)
    list(PREPEND RASTRUM_CODEC_LIBRARIES meshoptimizer)
endif()
