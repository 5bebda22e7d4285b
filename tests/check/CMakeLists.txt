lusine_test(check lusine_check)
