lusine_part(units USES lusine_base)
