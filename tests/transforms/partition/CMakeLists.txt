ccl_add_linter_test(test_partition_schedule SOURCES test_schedule.c LIBRARIES ccl_transforms)
ccl_add_linter_test(test_partition_plans SOURCES test_plans.c teams.c ../labels.c ../planned.c LIBRARIES ccl_transforms)
ccl_add_linter_test(test_partition_results SOURCES test_results.c teams.c ../planned.c LIBRARIES ccl_transforms
    NEEDS_TOOLKIT ONCE SECONDS 20)
