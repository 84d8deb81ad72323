foreach(name files items)
    rastrum_test(classic_${name} test_${name}.c writer.c)
    target_link_libraries(test_classic_${name} PRIVATE rastrum::formats)
endforeach()
