lusine_part(derive USES lusine_ir)
