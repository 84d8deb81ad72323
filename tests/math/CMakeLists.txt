rastrum_test(elementary test_elementary.c)
rastrum_test(camera test_camera.c)
rastrum_test(arrays test_arrays.c)
