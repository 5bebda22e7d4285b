lusine_test(ir lusine_ir)
