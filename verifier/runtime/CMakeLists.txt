# The stand-in CUDA runtime, which traced programs link to.
add_library(ccl_cudart SHARED cudart_device.c cudart_launch.c cudart_memory.c cudart_state.c cudart_timing.c
    names.c results_file.c ${PROJECT_SOURCE_DIR}/analyzer/cost/occupancy.c)
target_link_libraries(ccl_cudart PRIVATE PkgConfig::JANSSON -l:libstdc++.so.6)
set_target_properties(ccl_cudart PROPERTIES C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(CCL_SANITIZE)
    # The user's program has no sanitizer runtime, so this library gets an uninstrumented emulator of its own.
    get_target_property(emulator_sources ccl_emulator SOURCES)
    target_sources(ccl_cudart PRIVATE ${emulator_sources} ../launch/manifest.c ../launch/seed.c)
    target_compile_options(ccl_cudart PRIVATE $<TARGET_PROPERTY:ccl_emulator,COMPILE_OPTIONS> -frounding-math)
    target_compile_options(ccl_cudart PRIVATE -fno-sanitize=all)
    target_link_options(ccl_cudart PRIVATE -fno-sanitize=all)
    target_link_libraries(ccl_cudart PRIVATE PkgConfig::GLIB m)
else()
    target_link_libraries(ccl_cudart PRIVATE ccl_emulator)
endif()

# Sources that are compiled with the user's program, as C strings.
set(embedded "")
foreach(file prelude.h.in properties.c.in)
    get_filename_component(name ${file} NAME_WE)
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
    string(APPEND embedded "static const char ${name}_source[] = {${bytes}0};\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
file(CONFIGURE OUTPUT embedded_sources.h CONTENT "${embedded}")

# The tool's side: build a program against that runtime, run it and read its results.
add_library(ccl_trace STATIC build.c names.c results_file.c trace.c)
target_include_directories(ccl_trace PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ccl_trace PUBLIC ccl_emulator ccl_scratch PRIVATE ccl_companions PkgConfig::JANSSON -l:libstdc++.so.6)
add_dependencies(ccl_trace ccl_cudart)
