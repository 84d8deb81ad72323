find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

# Only the stable ABI is used, so one wheel serves every Python from 3.11 on.
Python_add_library(rastrum_python MODULE
    binding/classic_camera.c binding/classic_palette.c
    binding/cameras.c binding/contents.c binding/frames.c binding/images.c binding/meshes.c
    binding/module.c binding/objects.c binding/options.c binding/renderer.c binding/shared_context.c)
target_compile_definitions(rastrum_python PRIVATE Py_LIMITED_API=0x030b0000)
target_link_libraries(rastrum_python PRIVATE rastrum::formats)
set_target_properties(rastrum_python PROPERTIES
    OUTPUT_NAME _core.abi3 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/rastrum)
if(CMAKE_SYSTEM_NAME STREQUAL Linux) # the process may hold another version of the library
    target_link_options(rastrum_python PRIVATE LINKER:--exclude-libs,ALL)
endif()

if(SKBUILD)
    get_property(stubs GLOBAL PROPERTY RASTRUM_WHEEL_STUBS)
    if(stubs)
        add_dependencies(rastrum_python ${stubs})
        set_property(TARGET rastrum_python APPEND PROPERTY INSTALL_RPATH $ORIGIN)
    endif()
    install(TARGETS rastrum_python ${stubs} LIBRARY DESTINATION rastrum COMPONENT python)
else() # PYTHONPATH=build/python finds the whole package
    file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} rastrum/*.py)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/rastrum)
    foreach(module IN LISTS modules)
        file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module}
            SYMBOLIC)
    endforeach()
endif()
