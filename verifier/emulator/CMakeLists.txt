file(GLOB sources CONFIGURE_DEPENDS *.c timing/*.c)
add_library(ccl_emulator STATIC ${sources})
target_link_libraries(ccl_emulator PUBLIC ccl_launch PkgConfig::GLIB m)
set_target_properties(ccl_emulator PROPERTIES C_VISIBILITY_PRESET hidden)

# "omp simd" marks the loops over lanes; it needs no OpenMP library. Results must be rounded exactly as written.
target_compile_options(ccl_emulator PRIVATE -fopenmp-simd -ffp-contract=off -fno-math-errno -fno-trapping-math
    $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT CCL_SANITIZE)
    target_compile_options(ccl_emulator PRIVATE -O3)
endif()
set_source_files_properties(floats.c ops_convert.c PROPERTIES COMPILE_OPTIONS -frounding-math)

add_subdirectory(${PROJECT_SOURCE_DIR}/benchmarks/emulator benchmark)
