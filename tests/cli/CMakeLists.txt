find_package(nlohmann_json REQUIRED)
lusine_test(cli nlohmann_json::nlohmann_json)
target_compile_definitions(cli_test PRIVATE LUSINE_BINARY="$<TARGET_FILE:lusine>")
add_dependencies(cli_test lusine)
