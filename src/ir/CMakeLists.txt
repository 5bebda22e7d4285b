lusine_part(ir USES lusine_syntax)
