lusine_test(draw lusine_draw)
