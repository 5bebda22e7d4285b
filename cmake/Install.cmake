# What `cmake --install` and a wheel hold. A wheel has the command and the library inside the Python package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# lusine_find_library_from(TARGET FOLDER) lets TARGET, installed in FOLDER, find the library wherever the two are moved.
function(lusine_find_library_from target folder)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(ABSOLUTE_PATH library_folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH library_folder BASE_DIRECTORY ${folder})
  # Other libraries are looked for where they were when building.
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${library_folder}" INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

set(LUSINE_PYTHON_DESTINATION "lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages"
    CACHE STRING "The folder that the Python package is installed in, from the prefix")
if(SKBUILD)
  set(library_folder lusine/lib)
  set(command_folder lusine/bin)
  set(package_folder lusine)
else()
  set(library_folder ${CMAKE_INSTALL_LIBDIR})
  set(command_folder ${CMAKE_INSTALL_BINDIR})
  set(package_folder ${LUSINE_PYTHON_DESTINATION}/lusine)
endif()

lusine_find_library_from(lusine_library ${library_folder})
lusine_find_library_from(lusine_command ${command_folder})
install(TARGETS lusine_library lusine_command EXPORT lusine
        LIBRARY DESTINATION ${library_folder}
        RUNTIME DESTINATION ${command_folder}
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

# `./dev browser` builds it, and `./dev package` says where.
set(parts ${PROJECT_BINARY_DIR}/share/lusine)
if(DEFINED ENV{LUSINE_PARTS})
  set(parts $ENV{LUSINE_PARTS})
endif()
cmake_path(SET parts_folder NORMALIZE ${command_folder}/../share/lusine)
install(FILES ${parts}/rigid.wasm DESTINATION ${parts_folder} OPTIONAL)

if(TARGET lusine_python)
  lusine_find_library_from(lusine_python ${package_folder})
  install(TARGETS lusine_python LIBRARY DESTINATION ${package_folder})
  install(DIRECTORY python/lusine/ DESTINATION ${package_folder} PATTERN __pycache__ EXCLUDE)
endif()

if(SKBUILD)
  install(FILES python/_lusine_command.py DESTINATION .)
else()
  set(config_folder ${library_folder}/cmake/lusine)
  install(DIRECTORY include/lusine TYPE INCLUDE)
  install(EXPORT lusine NAMESPACE lusine:: FILE lusine-config.cmake DESTINATION ${config_folder})
  # Source that compiles with one release compiles with every later one.
  write_basic_package_version_file(lusine-config-version.cmake COMPATIBILITY AnyNewerVersion)
  install(FILES ${PROJECT_BINARY_DIR}/lusine-config-version.cmake DESTINATION ${config_folder})
endif()
