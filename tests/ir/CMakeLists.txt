lusine_test(ir lusine_check)
