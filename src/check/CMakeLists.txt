lusine_part(check USES lusine_ir PRIVATE lusine_io)
