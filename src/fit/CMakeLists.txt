find_package(Eigen3 REQUIRED NO_MODULE)
lusine_part(fit USES lusine_runtime PRIVATE Eigen3::Eigen)
