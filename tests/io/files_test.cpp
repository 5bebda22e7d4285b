#include "io/files.h"

#include "../support/scratch.h"
#include "base/errors.h"

namespace lusine::io {
namespace {

namespace fs = std::filesystem;
using testing::mentions;
using testing::Scratch;
using testing::thrown;

TEST(AtomicFile, LeavesTheOldFileUntilItIsCommitted) {
  const Scratch folder;
  folder.write("a.txt", "old");
  const std::string large(200'000, 'x');
  AtomicFile file(folder / "a.txt");
  file.write(large);
  file.finish();
  EXPECT_EQ(folder.read("a.txt"), "old");
  file.commit();
  EXPECT_EQ(folder.read("a.txt"), large);
  EXPECT_EQ(folder.list(), std::set<std::string>{"a.txt"});
}

TEST(AtomicFile, LeavesNothingIfItIsNotCommitted) {
  const Scratch folder;
  AtomicFile(folder / "a.txt").write(std::string(200'000, 'x'));
  EXPECT_TRUE(folder.list().empty());
}

TEST(AtomicFile, KeepsLinksAndPermissions) {
  const Scratch folder;
  folder.write("real", "old");
  fs::permissions(folder / "real", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(folder.read("real"), "new");
  EXPECT_EQ(fs::status(folder / "real").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(AtomicFile, NamesWhatItCannotWrite) {
  const Scratch folder;
  EXPECT_TRUE(mentions(thrown<Failure>([&] { write_file(folder / "none/a.txt", ""); }), {"none/a.txt", "No such"}));
  EXPECT_TRUE(mentions(thrown<Failure>([&] { write_file(folder.path(), ""); }), {"directory"}));
}

TEST(ReadFile, RefusesWhatIsMissingOrTooLarge) {
  const Scratch folder;
  folder.write("a", std::string(megabyte + 1, 'x'));
  EXPECT_EQ(read_file(folder / "a", 2 * megabyte).size(), megabyte + 1);
  EXPECT_TRUE(mentions(thrown<Refusal>([&] { read_file(folder / "a", megabyte); }), {"limit of 1 MB"}));
  EXPECT_TRUE(mentions(thrown<Refusal>([&] { read_file(folder / "b", megabyte); }), {"No such"}));
  EXPECT_TRUE(mentions(thrown<Refusal>([&] { read_file(folder.path(), megabyte); }), {"directory"}));
}

TEST(FileNames, AreSafeAndDistinct) {
  FileNames names;
  EXPECT_EQ(names.take("../The bond: length?", ".csv"), "The-bond-length.csv");
  EXPECT_EQ(names.take("the/bond\\length", ".csv"), "the-bond-length-2.csv");
  EXPECT_EQ(names.take("the bond length", ".png"), "the-bond-length.png");
  EXPECT_EQ(names.take("..", ".csv"), "unnamed.csv");
  EXPECT_EQ(names.take("NUL", ".csv"), "NUL_.csv");
  EXPECT_EQ(names.take("énergie", ".csv"), "énergie.csv");
  EXPECT_LT(names.take(std::string(1000, 'a'), ".csv").size(), 100U);
}

}  // namespace
}  // namespace lusine::io
