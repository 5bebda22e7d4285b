#include "native/meshes.h"

#include <fmt/format.h>

#include <cstdint>
#include <span>

namespace lusine::native {
namespace {

template <typename Item>
void append(std::string& bytes, const std::vector<Item>& items) {
  const auto count = static_cast<std::uint32_t>(items.size());
  bytes.append(reinterpret_cast<const char*>(&count), sizeof count);
  bytes.append(reinterpret_cast<const char*>(items.data()), std::span(items).size_bytes());
}

template <typename Item>
void take(std::string_view& bytes, std::vector<Item>& items) {
  std::uint32_t count = 0;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&count), sizeof count));
  items.resize(count);
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(items.data()), std::span(items).size_bytes()));
}

}  // namespace

std::string mesh_key(const ir::Native& caller, int text) { return fmt::format("{} {}", caller.place.file, text); }

std::string pack_mesh(const io::Mesh& mesh) {
  std::string bytes;
  append(bytes, mesh.points);
  append(bytes, mesh.triangles);
  return bytes;
}

io::Mesh unpack_mesh(std::string_view bytes) {
  io::Mesh mesh;
  take(bytes, mesh.points);
  take(bytes, mesh.triangles);
  return mesh;
}

}  // namespace lusine::native
