lusine_test(runtime lusine_runtime)
