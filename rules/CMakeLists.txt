file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(ccl_rules STATIC ${sources})
target_link_libraries(ccl_rules PUBLIC ccl_analyzer)
