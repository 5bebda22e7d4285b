find_package(CLI11 REQUIRED)
lusine_part(cli USES lusine_runtime lusine_output lusine_draw lusine_web lusine_chain lusine_sweep lusine_fit PRIVATE lusine_wasm CLI11::CLI11)

add_executable(lusine ${PROJECT_SOURCE_DIR}/src/main.cpp $<TARGET_OBJECTS:lusine_cli>)
target_link_libraries(lusine PRIVATE lusine_cli)
