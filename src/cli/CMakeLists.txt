find_package(CLI11 REQUIRED)
lusine_part(cli USES lusine_runtime lusine_draw lusine_web PRIVATE CLI11::CLI11)

# `main` is in the library, with the commands that it lists.
if(TARGET lusine_check AND TARGET lusine_cpu AND TARGET lusine_gpu)
  add_executable(lusine $<TARGET_OBJECTS:lusine_cli>)
  target_link_libraries(lusine PRIVATE lusine_cli)
  # Mesa's drivers load an LLVM of their own, which must not find ours.
  target_link_options(lusine PRIVATE LINKER:--exclude-libs,ALL)
endif()
