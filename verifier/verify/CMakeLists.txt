file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(ccl_verify STATIC ${sources})
target_link_libraries(ccl_verify PUBLIC ccl_frontend ccl_emulator ccl_gpu)
target_compile_definitions(ccl_verify PRIVATE G_LOG_DOMAIN="verify")
