add_executable(compiler_baselines baselines.cpp)
target_compile_options(compiler_baselines PRIVATE -O3 -march=native -ffast-math)
target_link_options(compiler_baselines PRIVATE -ffast-math)
