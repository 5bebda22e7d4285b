lusine_test(rigid lusine_rigid)
