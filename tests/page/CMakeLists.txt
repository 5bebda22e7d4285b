# The page's tests are in page/tests, beside the packages that they use. They drive `lusine` and a browser.
if(TARGET lusine)
  add_test(NAME page COMMAND ${LUSINE_NPM} test --silent WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/page)
  add_test(NAME page.firefox COMMAND ${LUSINE_NPM} run --silent test:firefox WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/page)
  set_tests_properties(page page.firefox PROPERTIES ENVIRONMENT LUSINE_BINARY=$<TARGET_FILE:lusine> TIMEOUT 900 PROCESSORS 2)
  add_dependencies(tests lusine)
endif()
