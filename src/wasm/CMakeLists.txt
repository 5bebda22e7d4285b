lusine_part(wasm USES lusine_simd PRIVATE lusine_base)
