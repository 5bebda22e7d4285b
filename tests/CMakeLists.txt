# Each folder that has a CMakeLists.txt adds its tests. The target `tests` builds them all.
find_package(GTest REQUIRED)
find_package(rapidcheck QUIET)
add_custom_target(tests)

# lusine_test(NAME target...) makes the folder's C++ files one program, NAME_test, linked to the targets.
function(lusine_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  # One translation unit, because reading GoogleTest's headers is most of what a test file costs to compile.
  set_target_properties(${name}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${name}_test PRIVATE -O0)
  target_compile_definitions(${name}_test PRIVATE LUSINE_ROOT="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
  add_dependencies(tests ${name}_test)
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
