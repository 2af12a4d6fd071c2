# What `cmake --install` installs, and the Debian package that `cpack` makes of it.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The installed library is shared, so that a job links quickly and needs the headers of MPI alone.
add_library(rankfold_shared SHARED $<TARGET_OBJECTS:rankfold_library>)
target_compile_features(rankfold_shared INTERFACE cxx_std_20)
target_compile_options(rankfold_shared INTERFACE ${rankfold_job_options})
target_link_libraries(rankfold_shared PUBLIC ${rankfold_public_libraries} PRIVATE ${rankfold_private_libraries})
target_link_options(rankfold_shared PRIVATE LINKER:--as-needed LINKER:-Bsymbolic-functions)
# Much of the engine is in headers, so a job runs only with the release that it was built against.
set_target_properties(rankfold_shared PROPERTIES OUTPUT_NAME rankfold EXPORT_NAME rankfold
                                                 VERSION ${PROJECT_VERSION} LINKER_LANGUAGE CXX)
# On a cluster the dependencies come from modules, outside the loader's path. The built files get their final path at
# once: CMake would otherwise leave room in it with an empty entry, which makes the loader search the working folder.
set(search_path INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
set_target_properties(rankfold rankfold_shared PROPERTIES ${search_path})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rankfold)
write_basic_package_version_file(rankfold-config-version.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS rankfold)
install(TARGETS rankfold_shared EXPORT rankfold-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT rankfold-targets NAMESPACE rankfold:: DESTINATION ${package_folder})
install(FILES cmake/rankfold-config.cmake ${PROJECT_BINARY_DIR}/rankfold-config-version.cmake
        DESTINATION ${package_folder})
install(DIRECTORY src/rankfold TYPE INCLUDE FILES_MATCHING PATTERN "*.h")
install(DIRECTORY jobs DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/rankfold FILES_MATCHING PATTERN "*.h" PATTERN map EXCLUDE)
install(DIRECTORY docs examples inputs TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES completions/rankfold.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME rankfold)
install(FILES completions/rankfold.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions
        RENAME _rankfold)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The rankfold authors" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "Commands for text, tables, graphs and sketches, and libraries for new jobs in C++ and Python.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, libopenmpi-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, make")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS graphviz)

if(TARGET rankfold_python)
  # Debian's Python looks in other folders under /usr and /usr/local than under any other prefix, and the prefix is
  # known only when installing.
  set(python_version ${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR})
  install(CODE "set(python_folder python${python_version}/site-packages)")
  if(Python3_SITELIB MATCHES "dist-packages$")
    install(CODE "if(CMAKE_INSTALL_PREFIX MATCHES \"/usr$\")
                    set(python_folder python3/dist-packages)
                  elseif(CMAKE_INSTALL_PREFIX MATCHES \"/usr/local$\")
                    set(python_folder python${python_version}/dist-packages)
                  endif()")
    math(EXPR next_minor "${Python3_VERSION_MINOR} + 1")
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", python3 (>= ${python_version}~), python3 (<< 3.${next_minor})")
  endif()
  set_target_properties(rankfold_python PROPERTIES ${search_path})
  install(TARGETS rankfold_python DESTINATION "lib/\${python_folder}/rankfold")
  install(DIRECTORY ${python_package} DESTINATION "lib/\${python_folder}" FILES_MATCHING REGEX "\\.(py|pyi|typed)$"
          PATTERN __pycache__ EXCLUDE)
endif()

include(CPack)
