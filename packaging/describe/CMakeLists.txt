# The man page and the completions are written from what the built program says about itself.
add_executable(ccl-describe bash.c fish.c interface.c main.c man.c zsh.c)
target_link_libraries(ccl-describe PRIVATE PkgConfig::GLIB)

set(pages cuda-coalesce-lint.1 cuda-coalesce-lint.bash cuda-coalesce-lint.fish cuda-coalesce-lint.zsh)
add_custom_command(OUTPUT ${pages} DEPENDS ccl-describe cuda-coalesce-lint
    COMMAND ccl-describe $<TARGET_FILE:cuda-coalesce-lint> VERBATIM)
add_custom_target(ccl-pages ALL DEPENDS ${pages})

set(stem ${CMAKE_CURRENT_BINARY_DIR}/cuda-coalesce-lint)
install(FILES ${stem}.1 DESTINATION share/man/man1)
install(FILES ${stem}.bash DESTINATION share/bash-completion/completions RENAME cuda-coalesce-lint)
install(FILES ${stem}.fish DESTINATION share/fish/vendor_completions.d)
install(FILES ${stem}.zsh DESTINATION share/zsh/site-functions RENAME _cuda-coalesce-lint)
