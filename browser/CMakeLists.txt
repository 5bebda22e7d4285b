# Rigid bodies as WebAssembly, for pages. `./dev browser` configures this folder with Emscripten.
cmake_minimum_required(VERSION 3.28)
project(lusine_browser CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(src ${PROJECT_SOURCE_DIR}/../src)

# Two libraries are wanted for their headers alone, and the rest of the native toolchain's must not be seen.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
foreach(library fmt hwy)
  file(CREATE_LINK ${LUSINE_INCLUDES}/${library} ${PROJECT_BINARY_DIR}/include/${library} SYMBOLIC)
endforeach()

file(GLOB_RECURSE physics CONFIGURE_DEPENDS ${src}/rigid/*.cpp)
file(GLOB_RECURSE glue CONFIGURE_DEPENDS ${src}/rigid_glue/*.cpp ${src}/native/*.cpp)
list(FILTER glue EXCLUDE REGEX "/mesh_files.cpp$")
list(APPEND glue ${src}/base/files.cpp ${src}/ir/archive.cpp ${src}/ir/code.cpp ${src}/ir/reserves.cpp
     ${src}/wasm/layout.cpp entries.cpp system.cpp)
add_executable(rigid ${physics} ${glue})
set_source_files_properties(${physics} PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(${glue} PROPERTIES COMPILE_OPTIONS -Os)
target_include_directories(rigid PRIVATE ${src})
target_include_directories(rigid SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/include)
target_compile_definitions(rigid PRIVATE NDEBUG FMT_HEADER_ONLY)
target_compile_options(rigid PRIVATE -msimd128 -fwasm-exceptions -Wno-c++23-lambda-attributes)
# This Emscripten comes with too old a Binaryen for any higher level of linking. What reads checkpoints is left
# undefined, since a page never calls it.
target_link_options(rigid PRIVATE -O1 -fwasm-exceptions --no-entry -sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH
                    -sMAXIMUM_MEMORY=2GB -sSTACK_SIZE=8MB -sINITIAL_MEMORY=16MB -sERROR_ON_UNDEFINED_SYMBOLS=0
                    -sWARN_ON_UNDEFINED_SYMBOLS=0 -Wl,--strip-all)
set_target_properties(rigid PROPERTIES SUFFIX .wasm RUNTIME_OUTPUT_DIRECTORY ${LUSINE_PARTS})
