# Each program here tests the language or the library by its own checks. run.py says how it is run.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB programs CONFIGURE_DEPENDS *.lus)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  add_test(NAME library.${name} COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/run.py $<TARGET_FILE:lusine>
                                        ${program})
endforeach()
add_dependencies(tests lusine)

add_test(NAME proofs COMMAND lusine verify --quick)
set_tests_properties(proofs PROPERTIES PROCESSORS 2)
