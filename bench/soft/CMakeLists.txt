add_executable(soft_baseline baseline.cpp)
target_compile_options(soft_baseline PRIVATE -O3 -march=native)
