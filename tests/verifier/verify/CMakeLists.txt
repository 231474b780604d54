ccl_add_linter_test(test_verify_excerpt SOURCES test_excerpt.c LIBRARIES ccl_verify)
ccl_add_linter_test(test_verify_verdicts SOURCES test_verdicts.c harness.c LIBRARIES ccl_verify NEEDS_TOOLKIT)
ccl_add_linter_test(test_verify_library SOURCES test_library.c harness.c LIBRARIES ccl_verify NEEDS_TOOLKIT ONCE)
ccl_add_linter_test(test_verify_pairs SOURCES test_pairs.c harness.c LIBRARIES ccl_verify NEEDS_TOOLKIT)
ccl_add_linter_test(test_verify_command SOURCES test_command.c LIBRARIES ccl_uses_driver_double NEEDS_TOOLKIT)
target_compile_definitions(test_verify_command PRIVATE
    CCL_LINTER="$<TARGET_FILE:cuda-coalesce-lint>" CCL_RUNNER="$<TARGET_FILE:ccl-gpu-runner>")
