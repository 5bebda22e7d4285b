# One program for each engine, so that each has its own flags and its own memory. A peer that is missing is left out.
function(rigid_benchmark name)
  add_executable(rigid_${name} ${name}.cpp main.cpp)
  target_compile_options(rigid_${name} PRIVATE -O2)
  target_link_libraries(rigid_${name} PRIVATE ${ARGN})
  add_dependencies(benchmarks rigid_${name})
endfunction()

rigid_benchmark(lusine lusine_rigid)

# conda-forge's compiler does not look in the system's folders, and must not take the system's C library from them.
set(system_libraries /usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)

find_library(BOX2D_LIBRARY box2d PATHS ${system_libraries})
find_path(BOX2D_HEADERS box2d/b2_world.h PATHS /usr/include)
if(BOX2D_LIBRARY AND BOX2D_HEADERS)
  rigid_benchmark(box2d ${BOX2D_LIBRARY})
  target_compile_options(rigid_box2d PRIVATE -idirafter${BOX2D_HEADERS})
  target_link_options(rigid_box2d PRIVATE -Wl,--allow-shlib-undefined)
  set_target_properties(rigid_box2d PROPERTIES SKIP_BUILD_RPATH ON)
endif()

find_path(BULLET_HEADERS btBulletDynamicsCommon.h PATHS /usr/include/bullet)
foreach(part BulletDynamics BulletCollision LinearMath)
  find_library(${part}_LIBRARY ${part} PATHS ${system_libraries})
endforeach()
if(BULLET_HEADERS AND BulletDynamics_LIBRARY)
  rigid_benchmark(bullet ${BulletDynamics_LIBRARY} ${BulletCollision_LIBRARY} ${LinearMath_LIBRARY})
  target_include_directories(rigid_bullet SYSTEM PRIVATE ${BULLET_HEADERS})
  target_link_options(rigid_bullet PRIVATE -Wl,--allow-shlib-undefined)
  set_target_properties(rigid_bullet PROPERTIES SKIP_BUILD_RPATH ON)
endif()

find_package(Jolt QUIET HINTS ${LUSINE_PEERS})
if(Jolt_FOUND)
  rigid_benchmark(jolt Jolt::Jolt)
  target_compile_definitions(rigid_jolt PRIVATE NDEBUG)
endif()
