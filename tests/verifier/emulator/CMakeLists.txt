set(libraries ccl_emulator)
ccl_add_test(test_emulator_pairs SOURCES test_pairs.c harness.c LIBRARIES ${libraries} NEEDS_TOOLKIT)
