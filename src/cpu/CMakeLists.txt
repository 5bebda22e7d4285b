find_library(LUSINE_SLEEF sleef REQUIRED)
find_package(LLVM CONFIG REQUIRED HINTS /usr/lib/llvm-21 /usr/lib/llvm-20 /usr/lib/llvm-19)
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "Lusine needs LLVM 19 or later, and found ${LLVM_PACKAGE_VERSION} in ${LLVM_DIR}")
endif()
llvm_map_components_to_libnames(llvm debuginfodwarf orcjit scalaropts nativecodegen)

lusine_part(cpu USES lusine_simd lusine_os lusine_threads PRIVATE lusine_base ${llvm} ${LUSINE_SLEEF})
target_include_directories(lusine_cpu SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# Graphics drivers load an LLVM of their own, which must not find this one's symbols.
if(NOT APPLE)
  target_link_options(lusine_cpu INTERFACE LINKER:--exclude-libs,ALL)
endif()
