rastrum_test(bvh test_bvh.c)
rastrum_test(classic_pick test_classic_pick.c)
