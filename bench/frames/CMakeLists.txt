find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

target_sources(bench PRIVATE
    calls.c catalog.c frames.c harness.c llvmpipe.c ours.c pbr.c scaling.c scene.c shaded.c street.c)
target_link_libraries(bench PRIVATE rastrum::formats OpenGL::OpenGL OpenGL::EGL)

# More scenes of the same catalog.
add_subdirectory(../device device)
