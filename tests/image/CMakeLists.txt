rastrum_test(image_tools test_image.c)
