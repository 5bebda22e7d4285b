lusine_part(io USES lusine_units lusine_base)
