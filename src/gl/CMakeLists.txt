# OpenGL: one static library, and three shared ones around it. They go into a folder that the loader
# does not search, so only `rastrum gl`, or a program that asks, finds them.

pkg_check_modules(GLVND REQUIRED libglvnd gl egl osmesa)
pkg_check_modules(GLX_X11 REQUIRED IMPORTED_TARGET x11 x11-xcb xcb xcb-shm)

add_custom_command(OUTPUT commands.h entry_points.c
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${RASTRUM_GL_XML} .
    DEPENDS generate.py ${RASTRUM_GL_XML})
add_custom_target(rastrum_gl_commands DEPENDS commands.h)

add_library(rastrum_gl STATIC
    context.c objects.c state.c values.c ${CMAKE_CURRENT_BINARY_DIR}/entry_points.c
    device/capture.c device/draw.c device/expand.c device/fragment_state.c device/pass.c
    device/smooth_polygons.c device/texturing.c device/vertex_setup.c
    fragments/accumulation.c fragments/clear.c fragments/occlusion_queries.c fragments/operations.c
    fragments/read_pixels.c
    framebuffers/blit.c framebuffers/bound_buffers.c framebuffers/framebuffer_objects.c
    framebuffers/image.c
    platform/surface.c
    queries/attribute_stacks.c queries/capabilities.c queries/get.c
    rasterization/draw_pixels.c rasterization/pixel_conversion.c rasterization/pixel_formats.c
    rasterization/pixel_transfer.c rasterization/primitives.c
    special/display_lists.c special/evaluators.c special/flush_and_hints.c special/list_meshes.c
    special/selection_and_feedback.c
    textures/texture_borders.c textures/texture_cache.c textures/texture_environment.c
    textures/resampling.c textures/texture_images.c textures/texture_objects.c
    vertices/arrays.c vertices/buffers.c vertices/draw_arrays.c vertices/immediate.c
    vertices/lighting.c vertices/raster_position.c vertices/transforms.c)
add_dependencies(rastrum_gl rastrum_gl_commands)
target_include_directories(rastrum_gl PUBLIC
    ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_BINARY_DIR} ${GLVND_INCLUDE_DIRS})
target_link_libraries(rastrum_gl PUBLIC rastrum Threads::Threads m)
rastrum_shader_sources(rastrum_gl
    device/border_sampling.c device/coverage.c device/pixel_shader.c device/vertex_shader.c)
# Without this, GCC does not vectorise loops that clamp. It changes no result.
set_source_files_properties(fragments/accumulation.c rasterization/pixel_conversion.c PROPERTIES
    COMPILE_OPTIONS -fno-trapping-math)
# Its prototypes are the registry's own, and the later versions' commands have none.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/entry_points.c PROPERTIES
    COMPILE_OPTIONS "-O1;-Wno-missing-prototypes;-Wno-unused-parameter;$<$<C_COMPILER_ID:GNU>:-Wno-array-parameter>")

include(GNUInstallDirs)
set(folder ${PROJECT_BINARY_DIR}/gl)
set(installed_folder ${CMAKE_INSTALL_LIBDIR}/rastrum/gl)

# rastrum_gl_library(NAME VERSION EXPORTED_NAMES SOURCE...)
function(rastrum_gl_library name version exported)
    add_library(${name} SHARED ${ARGN})
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${exported}; local: *; };\n")
    target_link_libraries(${name} PRIVATE rastrum_gl)
    # Its calls must reach its own functions, whatever other OpenGL the program has loaded. And it
    # stays loaded, as its threads may outlive a dlclose.
    target_link_options(${name} PRIVATE LINKER:--version-script=${script},-Bsymbolic,-z,nodelete)
    set_target_properties(${name} PROPERTIES
        SOVERSION ${version} LIBRARY_OUTPUT_DIRECTORY ${folder} INSTALL_RPATH $ORIGIN/../..)
    if(RASTRUM_INSTALL)
        install(TARGETS ${name} LIBRARY DESTINATION ${installed_folder})
    endif()
endfunction()

rastrum_gl_library(OSMesa 8 "OSMesa*; gl[A-Z]*" platform/osmesa.c)
rastrum_gl_library(EGL_rastrum 0 __egl_Main platform/egl.c platform/egl_configs.c)
rastrum_gl_library(GLX_rastrum 0 __glx_Main
    platform/glx.c platform/glx_configs.c platform/glx_font.c)
foreach(name EGL_rastrum GLX_rastrum)
    target_sources(${name} PRIVATE platform/x11_window.c)
    target_link_libraries(${name} PRIVATE PkgConfig::GLX_X11)
endforeach()

configure_file(platform/egl_vendor.json ${folder}/egl_vendor.json COPYONLY)
if(RASTRUM_INSTALL)
    install(FILES platform/egl_vendor.json DESTINATION ${installed_folder})
endif()
