ccl_add_test(test_trace_runtime SOURCES test_trace.c LIBRARIES ccl_trace NEEDS_TOOLKIT)
