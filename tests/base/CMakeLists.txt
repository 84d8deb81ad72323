rastrum_test(context test_context.c)
