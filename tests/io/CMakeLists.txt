lusine_test(io lusine_io)
