rastrum_test(camera_placement test_placement.c)
