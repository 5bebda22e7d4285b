find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
lusine_part(web USES lusine_runtime PRIVATE lusine_wasm nlohmann_json::nlohmann_json Threads::Threads ZLIB::ZLIB)

# The server speaks plain HTTP on loopback, so it takes cpp-httplib's header without the TLS and compression that its
# target asks for. Debian ships it as a library instead.
if(TARGET httplib::httplib)
  target_include_directories(lusine_web SYSTEM PRIVATE $<TARGET_PROPERTY:httplib::httplib,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  target_link_libraries(lusine_web PRIVATE PkgConfig::httplib)
endif()
# It has no work that is worth the time it takes to optimise.
set_source_files_properties(http.cpp manifest.cpp viewer.cpp PROPERTIES COMPILE_OPTIONS -O0)

find_program(LUSINE_NPM npm REQUIRED)
set(page ${PROJECT_SOURCE_DIR}/page)
set(packages ${page}/node_modules/.package-lock.json)
add_custom_command(
  OUTPUT ${packages}
  COMMAND ${LUSINE_NPM} ci --ignore-scripts --no-audit --no-fund --loglevel=error
  DEPENDS ${page}/package-lock.json
  WORKING_DIRECTORY ${page}
  COMMENT "Installing the page's packages")

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS ${page}/src/*)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/bundle)
set(bundled ${bundle}/formulas.js ${bundle}/page.js ${bundle}/scenes.js ${bundle}/style.css)
add_custom_command(
  OUTPUT ${bundled}
  COMMAND ${LUSINE_NPM} run --silent build -- ${bundle}
  DEPENDS ${packages} ${page}/build.mjs ${scripts}
  WORKING_DIRECTORY ${page}
  COMMENT "Bundling the page")
lusine_embed(lusine_web lusine::web::bundled_files ${bundle} ${bundled})

# Rigid bodies for pages take minutes to build, so parts.cpp has that done when a page first needs them.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/share/lusine/build @ONLY CONTENT [[
#!/bin/sh
exec "@PROJECT_SOURCE_DIR@/dev" browser "@PROJECT_BINARY_DIR@"
]])
file(CHMOD ${PROJECT_BINARY_DIR}/share/lusine/build PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
