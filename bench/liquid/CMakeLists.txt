add_executable(liquid_swirl swirl.cpp)
target_compile_options(liquid_swirl PRIVATE -O3 -march=native -ffast-math)
target_link_options(liquid_swirl PRIVATE -ffast-math)
