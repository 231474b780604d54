add_subdirectory(launch)
add_subdirectory(emulator)
add_subdirectory(runtime)
add_subdirectory(oracle)
