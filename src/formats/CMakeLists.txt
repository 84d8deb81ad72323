add_library(rastrum-formats
    3mf/3mf.c 3mf/meshes.c 3mf/package.c 3mf/resources.c
    gltf/accessors.c gltf/animations.c gltf/buffers.c gltf/draco_primitives.c gltf/document.c
    gltf/draco.cpp gltf/materials.c gltf/meshes.c gltf/nodes.c
    image/decode.c image/jpeg.c image/png_decode.c
    obj/mtl.c obj/obj.c obj/parse.c
    output/encode.c output/file.c output/npy.c output/png_encode.c output/webp_encode.c
    ply/header.c ply/ply.c ply/records.c ply/split.c
    read/chunks.c read/derived_images.c read/load.c read/memo.c read/parts.c
    read/reader.c read/recenter.c read/recognise.c read/references.c read/source.c read/text.c
    read/textures.c stl/colors.c stl/stl.c)
add_library(rastrum::formats ALIAS rastrum-formats)
set_target_properties(rastrum-formats PROPERTIES
    CXX_STANDARD 14 CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_definitions(rastrum-formats PRIVATE _FILE_OFFSET_BITS=64)
target_include_directories(rastrum-formats PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(rastrum-formats
    PUBLIC rastrum
    PRIVATE PkgConfig::RASTRUM_CODECS meshoptimizer::meshoptimizer ${RASTRUM_CXX_RUNTIME} m)
rastrum_add_kernel_targets(rastrum-formats)
rastrum_kernel_sources(rastrum-formats image/png_rows.c)

if(BUILD_SHARED_LIBS) # librastrum does not export these
    target_sources(rastrum-formats PRIVATE ../base/buffer.c ../model/triangulate.c)
endif()
