if(CCL_WITH_ANALYZER)
    ccl_add_test(test_oracle SOURCES test_oracle.c compare.c random_kernels.c LIBRARIES ccl_cli NEEDS_TOOLKIT ONCE)
endif()
