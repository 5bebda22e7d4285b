#include <gtest/gtest.h>

#include "../support/scratch.h"
#include "base/errors.h"
#include "io/mesh.h"
#include "io/mesh_table.h"

namespace lusine::io {
namespace {

const std::string gmsh_2 =
    "$MeshFormat\r\n2.2 0 8\r\n$EndMeshFormat\r\n$PhysicalNames\r\n1\r\n3 1 \"my part\"\r\n$EndPhysicalNames\r\n"
    "$Nodes\r\n5\r\n1 0 0 0\r\n2 1 0 0\r\n3 1 1 0\r\n4 0 1 0\r\n50 0 0 1e0\r\n$EndNodes\r\n"
    "$Elements\r\n5\r\n1 15 2 0 1 1\r\n2 1 2 0 1 1 2\r\n3 3 2 0 1 1 2 3 4\r\n4 4 2 1 1 1 2 4 50\r\n"
    "5 4 2 2 1 1 2 4 50\r\n$EndElements\r\n";

const std::string gmsh_4 =
    "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Entities\n0 0 0 0\n$EndEntities\n"
    "$Nodes\n3 5 1 50\n2 1 1 4\n1\n2\n3\n4\n0 0 0 0 0\n1 0 0 1 0\n1 1 0 1 1\n0 1 0 0 1\n1 1 0 0\n3 1 0 1\n50\n0 0 1\n"
    "$EndNodes\n$Elements\n3 3 1 3\n1 1 1 1\n1 1 2 \n2 1 3 1\n2 1 2 3 4 \n3 1 4 1\n3 1 2 4 50 \n$EndElements";

std::string gmsh_refusal(std::string bytes, const std::string& from, const std::string& to) {
  bytes.replace(bytes.find(from), from.size(), to);
  return testing::thrown<Refusal>([&] { read_mesh("a.msh", bytes); });
}

TEST(Gmsh, ReadsBothVersionsAlikeAndEachElementOnce) {
  for (const std::string& bytes : {gmsh_2, gmsh_4}) {
    const Mesh mesh = read_mesh("a.msh", bytes);
    EXPECT_EQ(mesh.points, (std::vector<std::array<double, 3>>{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}}));
    EXPECT_EQ(mesh.triangles, (std::vector<std::array<int, 3>>{{0, 1, 2}, {0, 2, 3}}));
    EXPECT_EQ(mesh.tetrahedra, (std::vector<std::array<int, 4>>{{0, 1, 3, 4}}));
  }
}

TEST(Gmsh, RefusesWithTheLineAndTheCause) {
  EXPECT_EQ(gmsh_refusal(gmsh_2, "4 50", "4 51"), "a.msh:21: this element names node 51, which is not listed");
  EXPECT_EQ(gmsh_refusal(gmsh_2, "2 1 0 0", "1 1 0 0"), "a.msh:11: node 1 is listed twice");
  EXPECT_EQ(gmsh_refusal(gmsh_2, "5\r\n1 0", "6\r\n1 0"), "a.msh:15: this section is shorter than its first line says");
  EXPECT_EQ(gmsh_refusal(gmsh_2, "5\r\n1 0", "4\r\n1 0"), "a.msh:14: this section is longer than its first line says");
  EXPECT_TRUE(gmsh_refusal(gmsh_4, "$EndElements", "").ends_with("cut short"));
  EXPECT_TRUE(gmsh_refusal(gmsh_4, "4.1 0", "4.1 1").ends_with("Mesh.Binary = 0"));
  EXPECT_TRUE(gmsh_refusal(gmsh_4, "4.1 0", "4 0").ends_with("version 2.2 or 4.1"));
  EXPECT_TRUE(gmsh_refusal(gmsh_4, "3 1 4 1", "3 1 11 1").ends_with("Mesh.ElementOrder = 1"));
  EXPECT_TRUE(gmsh_refusal(gmsh_4, "3 1 4 1", "3 1 5 1").ends_with("with tetrahedra"));
}

TEST(Gmsh, RefusesToFlattenASolid) {
  const std::vector<WantedColumn> plane = {{.name = "position.x"}, {.name = "position.y"}};
  EXPECT_TRUE(testing::thrown<Refusal>([&] { read_mesh_table("a.msh", gmsh_4, plane); }).ends_with("its z varies"));
}

}  // namespace
}  // namespace lusine::io
