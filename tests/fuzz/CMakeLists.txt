add_library(fuzz_targets STATIC
    device.c draw_target.c file_targets.c harness.c input.c palette_target.c states.c)
target_link_libraries(fuzz_targets PUBLIC formats_support)

rastrum_test(fuzz_corpus test_corpus.c)
target_link_libraries(test_fuzz_corpus PRIVATE fuzz_targets)

add_library(fuzz_entry OBJECT entry.c)
target_link_libraries(fuzz_entry PUBLIC fuzz_targets)

if(RASTRUM_FUZZ)
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzz_entry)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
    # Watching comparisons helps to get through parsers, but would take most of the renderer's time.
    list(TRANSFORM RASTRUM_ISAS PREPEND rastrum_ OUTPUT_VARIABLE kernels)
    foreach(target rastrum ${kernels} fuzz_targets)
        target_compile_options(${target} PRIVATE -fno-sanitize-coverage=trace-cmp)
    endforeach()
    # Within a shared block, an overrun would go unseen.
    set_source_files_properties(../../src/base/buffer.c TARGET_DIRECTORY rastrum
        PROPERTIES COMPILE_DEFINITIONS RST_ARENA_BLOCK_BYTES=0)
endif()
