lusine_test(backends lusine_driver lusine_cpu lusine_gpu lusine_wasm)

# Modules are run in Node, by the page's own code.
find_program(LUSINE_NODE node REQUIRED)
set(page ${PROJECT_SOURCE_DIR}/page)
file(GLOB scripts CONFIGURE_DEPENDS ${page}/src/wasm/*)
set(runner ${CMAKE_CURRENT_BINARY_DIR}/run_module.mjs)
add_custom_command(
  OUTPUT ${runner}
  COMMAND ${page}/node_modules/.bin/esbuild tests/run_module.ts --bundle --platform=node --format=esm
          --log-level=warning --outfile=${runner}
  DEPENDS lusine_web ${page}/tests/run_module.ts ${scripts}
  WORKING_DIRECTORY ${page})
target_sources(backends_test PRIVATE ${runner})
target_compile_definitions(backends_test PRIVATE LUSINE_NODE="${LUSINE_NODE}" LUSINE_MODULE_RUNNER="${runner}")
