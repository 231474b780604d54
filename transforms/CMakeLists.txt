ccl_embed(helper_texts.c ccl_helper_files transforms/helper_files.h helpers/*.cuh)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(ccl_transforms STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/helper_texts.c)
target_link_libraries(ccl_transforms PUBLIC ccl_rules ccl_frontend ccl_verify)
