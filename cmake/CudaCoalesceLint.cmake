# cuda_coalesce_lint_add_targets(TARGET... [OPTIONS option...] [FIX_OPTIONS option...])
#
# For each TARGET, add TARGET-lint, TARGET-diff and TARGET-fix, which run cuda-coalesce-lint on its CUDA sources with
# the flags that they are compiled with. OPTIONS go to all three, and FIX_OPTIONS to the last two.
cmake_policy(VERSION 3.22)

# A rewrite may rely on a kernel's launches only if no other source names it, so the database must list them all.
function(_cuda_coalesce_lint_export_commands folder)
    get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
    get_property(children DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
    list(REMOVE_ITEM children "${cuda-coalesce-lint_SOURCE_DIR}")
    set_property(TARGET ${targets} PROPERTY EXPORT_COMPILE_COMMANDS ON)
    foreach(child IN LISTS children)
        _cuda_coalesce_lint_export_commands("${child}")
    endforeach()
endfunction()

function(_cuda_coalesce_lint_add_target target suffix)
    get_property(has_many_types GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
    get_property(binary_folder TARGET ${target} PROPERTY BINARY_DIR)
    add_custom_target(${target}-${suffix}
        COMMAND "${CMAKE_COMMAND}"
            "-DLINTER=$<TARGET_FILE:cuda-coalesce-lint::cuda-coalesce-lint>"
            "-DOPTIONS=${ARGN}"
            "-DTOOLKIT=${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}"
            "-DDATABASE=${CMAKE_BINARY_DIR}/compile_commands.json"
            "-DOBJECTS=CMakeFiles/${target}.dir/$<${has_many_types}:$<CONFIG>/>"
            "-DSCRATCH=${binary_folder}/CMakeFiles/${target}-${suffix}.dir"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CudaCoalesceLintRun.cmake"
        DEPENDS cuda-coalesce-lint::cuda-coalesce-lint
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
        USES_TERMINAL VERBATIM)
endfunction()

function(cuda_coalesce_lint_add_targets)
    cmake_parse_arguments(PARSE_ARGV 0 given "" "" "OPTIONS;FIX_OPTIONS")
    if(NOT given_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "cuda_coalesce_lint_add_targets: name a target")
    elseif(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
        message(FATAL_ERROR "cuda_coalesce_lint_add_targets needs a Ninja or Makefile generator")
    endif()
    foreach(target IN LISTS given_UNPARSED_ARGUMENTS)
        if(NOT TARGET ${target})
            message(FATAL_ERROR "cuda_coalesce_lint_add_targets: `${target}` is not a target")
        endif()
        get_property(aliased TARGET ${target} PROPERTY ALIASED_TARGET)
        if(aliased)
            set(target ${aliased})
        endif()
        _cuda_coalesce_lint_add_target(${target} lint ${given_OPTIONS})
        _cuda_coalesce_lint_add_target(${target} diff --diff ${given_FIX_OPTIONS} ${given_OPTIONS})
        _cuda_coalesce_lint_add_target(${target} fix --fix ${given_FIX_OPTIONS} ${given_OPTIONS})
    endforeach()
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
        CALL _cuda_coalesce_lint_export_commands "${CMAKE_SOURCE_DIR}")
endfunction()
