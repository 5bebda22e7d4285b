lusine_test(units lusine_units rapidcheck)
