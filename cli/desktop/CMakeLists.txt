# The man page, the completions and the thumbnailer entry.
include(GNUInstallDirs)

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    return() # the command writes them, and cannot run here
endif()

function(rastrum_generate what file destination)
    add_custom_command(OUTPUT ${file} COMMAND rastrum_command generate ${what} > ${file}
        DEPENDS rastrum_command)
    add_custom_target(rastrum_generate_${what} ALL DEPENDS ${file})
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${destination})
endfunction()

rastrum_generate(man rastrum.1 ${CMAKE_INSTALL_MANDIR}/man1)
rastrum_generate(bash rastrum.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
rastrum_generate(zsh _rastrum ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
rastrum_generate(fish rastrum.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
rastrum_generate(thumbnailer rastrum.thumbnailer ${CMAKE_INSTALL_DATADIR}/thumbnailers)
rastrum_generate(mime rastrum.xml ${CMAKE_INSTALL_DATADIR}/mime/packages)
