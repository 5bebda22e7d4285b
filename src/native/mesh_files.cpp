#include "native/meshes.h"

namespace lusine::native {

io::Mesh find_mesh(const ir::Program& program, const base::Files& files, const ir::Native& caller, int text) {
  const std::filesystem::path source = (*program.sources)[caller.place.file].name;
  const std::filesystem::path path = source.parent_path() / program.texts.at(text);
  return io::read_mesh(path.string(), files.read(path, io::mesh_size_limit));
}

}  // namespace lusine::native
