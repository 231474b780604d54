ccl_add_linter_test(test_hoist_plans SOURCES test_plans.c ../labels.c ../planned.c LIBRARIES ccl_transforms)
ccl_add_linter_test(test_hoist_compiled SOURCES test_compiled.c machine_code.c NEEDS_TOOLKIT ONCE SECONDS 12)
ccl_add_linter_test(test_hoist_random SOURCES test_random.c ../labels.c ../grammar.c NEEDS_TOOLKIT ONCE SECONDS 12)
