lusine_part(syntax USES lusine_units)
