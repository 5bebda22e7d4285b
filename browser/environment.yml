# What compiles rigid bodies for pages. `./dev browser` installs it.
channels:
  - conda-forge
dependencies:
  - emscripten=4.0.9
