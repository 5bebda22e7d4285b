# The target `benchmarks` builds every target of each folder that has a CMakeLists.txt.
add_custom_target(benchmarks)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  if(targets)
    add_dependencies(benchmarks ${targets})
  endif()
endforeach()
