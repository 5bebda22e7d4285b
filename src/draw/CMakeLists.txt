find_package(PkgConfig REQUIRED)
pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET cairo)
find_package(JPEG REQUIRED)
lusine_part(draw USES lusine_runtime PRIVATE PkgConfig::CAIRO JPEG::JPEG)

# The environment that built the program need not be on the PATH when it runs.
find_program(LUSINE_FFMPEG ffmpeg)
target_compile_definitions(lusine_draw PRIVATE LUSINE_BUILT_WITH_FFMPEG="${LUSINE_FFMPEG}")
