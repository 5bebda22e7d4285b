lusine_test(backends lusine_check lusine_cpu lusine_gpu)
