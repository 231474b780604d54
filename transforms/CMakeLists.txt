file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(ccl_transforms STATIC ${sources})
target_link_libraries(ccl_transforms PUBLIC ccl_rules ccl_frontend ccl_verify)
