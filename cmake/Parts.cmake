# lusine_part(NAME USES target...) makes the folder src/NAME the library lusine_NAME.
#
# A part's headers are reached as "NAME/header.h" through a folder of its own that holds one link, so a part sees only
# the headers of those that it uses.
function(lusine_part name)
  cmake_parse_arguments(PART "" "" "USES;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(lusine_${name} STATIC ${sources})
  set(headers ${PROJECT_BINARY_DIR}/headers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)
  target_include_directories(lusine_${name} PUBLIC ${headers})
  target_link_libraries(lusine_${name} PUBLIC ${PART_USES} PRIVATE ${PART_PRIVATE})
endfunction()
