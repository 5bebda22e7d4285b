lusine_test(syntax lusine_syntax)
