lusine_part(check USES lusine_derive lusine_io lusine_style)

# Every run waits for the checker, which passes small values between its files. As one unit it is faster, and takes less
# time to build.
set_target_properties(lusine_check PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(NOT LUSINE_SANITIZE AND NOT CMAKE_BUILD_TYPE)
  target_compile_options(lusine_check PRIVATE -O2)
endif()
