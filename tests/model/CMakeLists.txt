rastrum_test(pose test_pose.c)
