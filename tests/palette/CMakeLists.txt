rastrum_test(palette_rasterizer test_rasterizer.c ${PROJECT_SOURCE_DIR}/bench/palette_plain.c)
target_include_directories(test_palette_rasterizer PRIVATE ${PROJECT_SOURCE_DIR}/bench)
rastrum_test(palette_model test_model.c)
rastrum_test(palette_style test_style.c)
