// The meshes that native calls name. A page has no files, so it carries them already read.
#pragma once

#include <string>
#include <string_view>

#include "base/files.h"
#include "io/mesh.h"
#include "ir/program.h"

namespace lusine::native {

// Of the file whose path, from the folder of the caller's source, is one of the program's texts. Throws Refusal.
// browser/ has its own, which unpacks it.
io::Mesh find_mesh(const ir::Program& program, const base::Files& files, const ir::Native& caller, int text);

// The name under which a page carries it, which says nothing of where the program lay.
std::string mesh_key(const ir::Native& caller, int text);

// Only the points and the triangles are kept.
std::string pack_mesh(const io::Mesh& mesh);
io::Mesh unpack_mesh(std::string_view bytes);

}  // namespace lusine::native
