# What the benchmarks compare Lusine with. `./dev bench` installs it, apart from the environment that builds Lusine.
name: lusine-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python
  - numpy
  - scipy
  - rebound
  - jolt-physics
