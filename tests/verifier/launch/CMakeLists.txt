ccl_add_test(test_seed SOURCES test_seed.c LIBRARIES ccl_launch m)
ccl_add_test(test_manifest SOURCES test_manifest.c LIBRARIES ccl_launch)
