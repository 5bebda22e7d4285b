#include "io/mesh.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "../support/scratch.h"
#include "base/errors.h"

namespace lusine::io {
namespace {

using Corners = std::vector<std::array<int, 3>>;

std::string mesh_refusal(const std::string& name, const std::string& bytes) {
  return testing::thrown<Refusal>([&] { read_mesh(name, bytes); });
}

std::string binary_stl(const std::vector<float>& corners) {
  std::string bytes = "solid, though it is binary";
  bytes.resize(84);
  bytes[80] = static_cast<char>(corners.size() / 9);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (i % 9 == 0) bytes.append(12, '\0');
    bytes.append(std::bit_cast<std::array<char, 4>>(corners[i]).data(), 4);
    if (i % 9 == 8) bytes.append(2, '\0');
  }
  return bytes;
}

TEST(Mesh, ReadsObjAsModellersSaveIt) {
  const Mesh mesh =
      read_mesh("a.OBJ",
                "\xEF\xBB\xBF# by hand\r\nmtllib a.mtl\r\no Plane\r\nv 0 0 0\r\nv\t1,5 0 0 1 0 0\r\n"
                "v +1.5 1e0 0 # corner\r\nv 0 1 0\r\nvt 0 0\r\nvn 0 0 1\r\ns off\r\nf 1/1/1 2//1 \\\r\n -2/1 -1");
  EXPECT_EQ(mesh.points, (std::vector<std::array<double, 3>>{{0, 0, 0}, {1.5, 0, 0}, {1.5, 1, 0}, {0, 1, 0}}));
  EXPECT_EQ(mesh.triangles, (Corners{{0, 1, 2}, {0, 2, 3}}));
}

TEST(Mesh, LeavesTheNotchOfAFaceOpen) {
  const Mesh mesh = read_mesh("l.obj", "v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nf 2 3 4 5 6 1\n");
  double area = 0;
  for (const auto& [first, second, third] : mesh.triangles) {
    const auto &a = mesh.points[first], &b = mesh.points[second], &c = mesh.points[third];
    area += std::abs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
  }
  EXPECT_EQ(area, 3);
}

TEST(Mesh, ReadsBothKindsOfStlAndSharesTheirPoints) {
  const auto facet = [](const std::string& vertices) {
    return " facet normal 0 0 1\n  outer loop\n" + vertices + "  endloop\n endfacet\n";
  };
  const Mesh text = read_mesh("a.stl", "solid a\n" + facet("vertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n") +
                                           facet("VERTEX 1 0 0\nVERTEX 1 1 0\nVERTEX 0 1 0\n") + "endsolid a\n");
  const Mesh binary = read_mesh("b.stl", binary_stl({0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}));
  EXPECT_EQ(text.triangles, (Corners{{0, 1, 2}, {1, 3, 2}}));
  EXPECT_EQ(binary.triangles, text.triangles);
  EXPECT_EQ(binary.points, text.points);
}

TEST(Mesh, NamesThePlaceAndCauseOfADefect) {
  using testing::mentions;
  EXPECT_TRUE(mentions(mesh_refusal("a.obj", "v 0 0 0\nv 1 0 0\nf 1 2 3\n"), {"a.obj:3", "vertex 3"}));
  EXPECT_TRUE(mentions(mesh_refusal("a.obj", "v 0 nan 0\n"), {"a.obj:1", "nan"}));
  EXPECT_TRUE(mentions(mesh_refusal("a.obj", "\nv 0 0\n"), {"a.obj:2", "three coordinates"}));
  EXPECT_TRUE(mentions(mesh_refusal("a.obj", ""), {"no vertices"}));
  EXPECT_TRUE(mentions(mesh_refusal("a.ply", "ply"), {".obj, .stl or .msh"}));
  EXPECT_TRUE(mentions(mesh_refusal("a.stl", "solid\nfacet\nvertex 0 0 0\n"), {"a.stl:3", "cut short"}));
  EXPECT_TRUE(mentions(mesh_refusal("a.stl", binary_stl(std::vector<float>(18)).substr(0, 150)), {"2 triangles"}));
}

}  // namespace
}  // namespace lusine::io
