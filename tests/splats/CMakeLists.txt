rastrum_test(splats_pass test_pass.c clouds.c reference.c)

if(RASTRUM_FORMATS)
    rastrum_test(splats_files test_files.c)
    target_link_libraries(test_splats_files PRIVATE formats_support)
endif()
