add_library(ccl_companions STATIC companions.c)
target_compile_definitions(ccl_companions PRIVATE CCL_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(ccl_companions PUBLIC PkgConfig::GLIB)
