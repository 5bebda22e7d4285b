find_package(nlohmann_json REQUIRED)
lusine_part(runtime USES lusine_io lusine_check lusine_cpu lusine_gpu PRIVATE lusine_rigid nlohmann_json::nlohmann_json)
target_compile_definitions(lusine_runtime PUBLIC LUSINE_VERSION="${PROJECT_VERSION}")
