# What the targets of cuda_coalesce_lint_add_targets run: LINTER with OPTIONS, on the CUDA sources whose objects
# DATABASE puts under OBJECTS. A source may be in several targets and its first entry counts, so the linter gets a
# copy of the database, in SCRATCH, that starts with this target's entries.
cmake_minimum_required(VERSION 3.22)

file(READ "${DATABASE}" all_entries)
string(REGEX REPLACE "^\\[" "" all_entries "${all_entries}")

# Parsing the whole database for each entry would take quadratic time. CMake writes one field to a line; the
# characters that its lists give a meaning are hidden behind JSON's escapes.
string(REPLACE ";" "\\u003b" text "${all_entries}")
string(REPLACE "[" "\\u005b" text "${text}")
string(REPLACE "]" "\\u005d" text "${text}")
string(REGEX MATCHALL "{\n( [^\n]*\n)+}" entries "${text}")

set(own_entries "")
set(sources "")
foreach(entry IN LISTS entries)
    string(FIND "${entry}" "${OBJECTS}" position)
    if(position GREATER_EQUAL 0 AND entry MATCHES " -x cu(da)? ")
        string(JSON source GET "${entry}" file)
        cmake_path(IS_PREFIX CMAKE_CURRENT_SOURCE_DIR "${source}" is_inside)
        if(is_inside)
            cmake_path(RELATIVE_PATH source)
        endif()
        string(APPEND own_entries "${entry},\n")
        list(APPEND sources "${source}")
    endif()
endforeach()
if(NOT sources)
    message(FATAL_ERROR "this target compiles no CUDA source: ${DATABASE} has none under ${OBJECTS}")
endif()
file(WRITE "${SCRATCH}/compile_commands.json" "[\n${own_entries}${all_entries}")

if(TOOLKIT AND NOT DEFINED ENV{CUDA_HOME})
    set(ENV{CUDA_HOME} "${TOOLKIT}")
endif()
execute_process(COMMAND "${LINTER}" -p "${SCRATCH}" ${sources} ${OPTIONS} RESULT_VARIABLE status)
if(NOT status EQUAL 0)
    message(FATAL_ERROR "cuda-coalesce-lint exited with status ${status}")
endif()
