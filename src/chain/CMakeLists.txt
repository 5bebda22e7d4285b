find_package(Eigen3 REQUIRED NO_MODULE)
lusine_part(chain USES lusine_runtime lusine_draw PRIVATE Eigen3::Eigen)
lusine_embed(lusine_chain lusine::chain::embedded_program ${CMAKE_CURRENT_SOURCE_DIR}
             ${CMAKE_CURRENT_SOURCE_DIR}/program.lus)
