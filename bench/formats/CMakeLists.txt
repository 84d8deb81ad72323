pkg_check_modules(BENCH_SPNG REQUIRED IMPORTED_TARGET spng)
target_sources(bench PRIVATE formats.c)
target_link_libraries(bench PRIVATE rastrum::formats PkgConfig::BENCH_SPNG)
