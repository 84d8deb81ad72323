if(RASTRUM_TESTS)
    rastrum_test(context test_context.c)
endif()

rastrum_test(simd test_simd.c)
rastrum_add_kernel_targets(test_simd)
rastrum_kernel_sources(test_simd test_simd_kernels.c ${PROJECT_SOURCE_DIR}/src/base/simd_tables.c)
