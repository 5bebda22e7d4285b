if(TARGET lusine_check)
  lusine_test(web lusine_web)
endif()
