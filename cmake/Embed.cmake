# lusine_embed(TARGET FUNCTION ROOT FILE...) adds to TARGET a definition of
#
#   std::span<const lusine::base::EmbeddedFile> FUNCTION();
#
# which lists the files, each named by its path from ROOT. FUNCTION is qualified, and declared by the caller.
function(lusine_embed target function root)
  set(blobs "")
  set(rows "")
  string(MAKE_C_IDENTIFIER ${function} stem)
  string(REGEX MATCH "^(.*)::([^:]*)$" unused ${function})
  set(namespace ${CMAKE_MATCH_1})
  set(name ${CMAKE_MATCH_2})
  set(count 0)
  foreach(file IN LISTS ARGN)
    file(RELATIVE_PATH path ${root} ${file})
    set(symbol ${stem}_${count})
    string(APPEND blobs "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${file}\"\n${symbol}_end:\n.popsection)\");\n"
           "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND rows "    {\"${path}\", {${symbol}, ${symbol}_end}},\n")
    math(EXPR count "${count} + 1")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${stem}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "base/embedded.h"
@blobs@
namespace @namespace@ {
std::span<const lusine::base::EmbeddedFile> @name@() {
  static const lusine::base::EmbeddedFile files[] = {
@rows@  };
  return files;
}
}
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARGN}")
  # The compiler cache cannot see the files that the assembler includes.
  add_library(${stem} OBJECT ${source})
  set_target_properties(${stem} PROPERTIES CXX_COMPILER_LAUNCHER "" EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${stem} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${stem}>)
endfunction()
