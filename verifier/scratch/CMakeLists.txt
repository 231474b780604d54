add_library(ccl_scratch STATIC scratch.c)
target_link_libraries(ccl_scratch PUBLIC PkgConfig::GLIB)
