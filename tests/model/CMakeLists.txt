rastrum_test(pose test_pose.c)
rastrum_test(triangulate test_triangulate.c)
