lusine_part(base USES fmt::fmt)

file(GLOB_RECURSE programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/library/* ${PROJECT_SOURCE_DIR}/proofs/*
     ${PROJECT_SOURCE_DIR}/examples/*)
lusine_embed(lusine_base lusine::base::embedded_files ${PROJECT_SOURCE_DIR} ${programs})
