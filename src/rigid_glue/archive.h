// A rigid world in a checkpoint. Each field is an entry of its own, which holds that field of every item in turn, so
// the file owes nothing to how structs lie in memory. One list of the fields serves both to save and to restore.
#pragma once

#include <limits>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "io/checkpoint.h"
#include "rigid/world.h"

namespace lusine::rigid_glue {

// The version of the entries that a world has in a checkpoint.
constexpr int latest_layout = 2;

class Archive {
 public:
  // It restores from `source` if there is one, and else saves.
  explicit Archive(std::string name, const io::Checkpoint* source = nullptr, int layout = latest_layout)
      : name_(std::move(name)), source_(source), layout_(layout) {}

  // A field that an earlier layout lacks keeps its default, which must mean what the world did without it.
  int layout() const { return layout_; }
  bool restoring() const { return source_ != nullptr; }
  // `field` is a literal.
  Archive& operator[](std::string_view field);

  void exchange(double& value);

  void exchange(float& value) {
    double number = value;
    exchange(number);
    value = static_cast<float>(number);
  }

  template <typename Whole>
    requires std::is_integral_v<Whole>
  void exchange(Whole& value) {
    auto number = static_cast<double>(value);
    exchange(number);
    using Limits = std::numeric_limits<Whole>;
    const bool fits = number >= static_cast<double>(Limits::min()) && number <= static_cast<double>(Limits::max());
    if (!fits) source_->refuse_entry(name_);
    value = static_cast<Whole>(number);
  }

  template <typename Choice>
    requires std::is_enum_v<Choice>
  void exchange(Choice& value) {
    auto position = static_cast<std::underlying_type_t<Choice>>(value);
    exchange(position);
    value = static_cast<Choice>(position);
  }

  template <int N>
  void exchange(rigid::Vector<N>& vector) {
    for (double& entry : vector.entries) exchange(entry);
  }

  template <int N>
  void exchange(rigid::Matrix<N>& matrix) {
    for (rigid::Vector<N>& row : matrix.rows) exchange(row);
  }

  template <int D>
  void exchange(rigid::Pose<D>& pose) {
    exchange(pose.position);
    exchange(pose.turn);
  }

  // This entry holds the list's length. Items are made only as their fields are found, whatever that claims.
  template <typename Item, typename Fields>
  void list(std::vector<Item>& items, const Fields& fields) {
    auto count = static_cast<std::uint32_t>(items.size());
    exchange(count);
    if (restoring()) items.clear();
    for (std::uint32_t index = 0; index < count; ++index) {
      fields(*this, restoring() ? items.emplace_back() : items[index]);
    }
  }

  void move_into(io::CheckpointWriter& checkpoint);

 private:
  std::string name_;
  const io::Checkpoint* source_;
  int layout_;
  std::vector<double> numbers_;
  std::size_t next_ = 0;
  std::map<std::string_view, std::unique_ptr<Archive>> fields_;
};

template <int D>
void exchange(Archive& archive, rigid::Snapshot<D>& snapshot);

template <int D>
void exchange(Archive& archive, rigid::Touch<D>& touch);

}  // namespace lusine::rigid_glue
