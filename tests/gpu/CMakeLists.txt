lusine_test(gpu lusine_gpu)
