rastrum_test(elementary test_elementary.c)
rastrum_test(camera test_camera.c)
