# Inside another project, build only on demand and with our own flags. All of this is local to our folder.
if(NOT CCL_INSTALL AND NOT CCL_TESTS)
    set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL TRUE)
endif()
foreach(inherited COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_LIBRARIES LINK_OPTIONS)
    set_property(DIRECTORY PROPERTY ${inherited} "")
endforeach()
foreach(inherited C_CLANG_TIDY COMPILE_WARNING_AS_ERROR EXPORT_COMPILE_COMMANDS INCLUDE_CURRENT_DIR UNITY_BUILD)
    set(CMAKE_${inherited} "")
endforeach()
foreach(type IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
    string(TOUPPER ${type} type)
    set(CMAKE_C_FLAGS_${type} "")
    unset(CMAKE_RUNTIME_OUTPUT_DIRECTORY_${type})
    unset(CMAKE_LIBRARY_OUTPUT_DIRECTORY_${type})
    set(CMAKE_${type}_POSTFIX "")
endforeach()
set(CMAKE_C_EXTENSIONS ON)

# project() lends our version to a parent that has none.
if("${${CMAKE_PROJECT_NAME}_VERSION}" STREQUAL "" AND CMAKE_PROJECT_VERSION STREQUAL PROJECT_VERSION)
    foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
        unset(CMAKE_PROJECT_VERSION${part} CACHE)
    endforeach()
endif()

# The emulator must round as a GPU does, whatever CMAKE_C_FLAGS holds.
string(REGEX REPLACE "-Ofast|-ffast-math|-funsafe-math-optimizations|-ffinite-math-only" "" CMAKE_C_FLAGS
    "${CMAKE_C_FLAGS}")
add_compile_options(-O2 -UNDEBUG)
