# ccl_embed(OUTPUT ARRAY HEADER PATTERN): write a C file in which ARRAY, declared in HEADER, holds the name and the
# text of each file that matches PATTERN.
function(ccl_embed output array header pattern)
    file(GLOB paths CONFIGURE_DEPENDS ${pattern})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
    set(entries "")
    foreach(path IN LISTS paths)
        get_filename_component(name ${path} NAME)
        file(READ ${path} bytes HEX)
        string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
        string(APPEND entries "    {\"${name}\", \"${bytes}\"},\n")
    endforeach()
    file(CONFIGURE OUTPUT ${output} CONTENT
        "#include \"@header@\"\nconst struct ccl_embedded_file @array@[] = {\n@entries@    {0}};\n")
endfunction()
