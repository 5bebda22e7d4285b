find_package(nlohmann_json REQUIRED)
lusine_part(gpu USES lusine_ir lusine_base PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

file(GLOB shaders CONFIGURE_DEPENDS *.wgsl)
lusine_embed(lusine_gpu lusine::gpu::shader_files ${CMAKE_CURRENT_SOURCE_DIR} ${shaders})

# The library is loaded at run time, not linked. Without it, shaders and plans are still written.
find_path(LUSINE_WGPU_HEADERS wgpu.h)
find_library(LUSINE_WGPU_LIBRARY wgpu_native)
get_target_property(sources lusine_gpu SOURCES)
if(LUSINE_WGPU_HEADERS AND LUSINE_WGPU_LIBRARY)
  list(FILTER sources EXCLUDE REGEX "/no_device.cpp$")
  target_include_directories(lusine_gpu SYSTEM PRIVATE ${LUSINE_WGPU_HEADERS})
  set_source_files_properties(library.cpp PROPERTIES COMPILE_DEFINITIONS LUSINE_WGPU_LIBRARY="${LUSINE_WGPU_LIBRARY}")
else()
  message(STATUS "wgpu-native was not found, so --backend gpu will not run")
  list(FILTER sources EXCLUDE REGEX "/(device|library).cpp$")
endif()
set_target_properties(lusine_gpu PROPERTIES SOURCES "${sources}")
