ccl_add_linter_test(test_search_agenda SOURCES test_agenda.c ../planned.c LIBRARIES ccl_transforms)
ccl_add_linter_test(test_search_extras SOURCES test_extras.c NEEDS_TOOLKIT ONCE SECONDS 10)
