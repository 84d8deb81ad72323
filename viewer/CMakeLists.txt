find_package(PkgConfig REQUIRED)
pkg_check_modules(SDL2 REQUIRED IMPORTED_TARGET sdl2>=2.0.18)

add_executable(rastrum-view controls.c display.c main.c)
target_link_libraries(rastrum-view PRIVATE rastrum_cli PkgConfig::SDL2)
