find_package(nlohmann_json REQUIRED)
lusine_part(output USES lusine_runtime lusine_fit PRIVATE lusine_rigid_glue nlohmann_json::nlohmann_json)
