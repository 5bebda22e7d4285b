lusine_part(simd USES lusine_ir)
