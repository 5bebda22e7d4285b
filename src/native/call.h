// A native module's view of one call: its arguments by name, in SI, whatever the program's precision and scales.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "native/contract.h"
#include "native/meshes.h"
#include "native/module.h"

namespace lusine::native {

class Call {
 public:
  Call(const Host& host, const ir::Native& native, ir::State& state);

  // What follows the module's name and the dot.
  std::string_view verb() const;

  // An argument that is `none` is not there.
  bool has(std::string_view name) const;

  std::vector<double> numbers(std::string_view name) const;
  double number(std::string_view name) const;
  double number(std::string_view name, double otherwise) const { return has(name) ? number(name) : otherwise; }
  int integer(std::string_view name) const { return static_cast<int>(number(name)); }
  // The choice of the same name as the argument's, wherever either stands in its list. The call has met its terms.
  template <typename Enum, std::size_t N>
  Enum choice(std::string_view name, const Choices<Enum, N>& choices) const {
    const std::string_view word = quantity(name).format.choices.at(integer(name));
    return std::ranges::find(choices, word, &std::pair<std::string_view, Enum>::first)->second;
  }
  void set(std::string_view name, std::span<const double> values);

  // That of the file which a text names, from the folder of the file that made the call.
  io::Mesh mesh(std::string_view name) const;
  const ir::Program& program() const { return *host_->program; }
  ir::State& state() const { return *state_; }

  const ir::Collection& table(std::string_view name) const;
  const ir::Field& field(std::string_view table, std::string_view name) const;
  int rows(std::string_view table) const;

  // Values go row by row, each with all its components. A column that is not of structs has the field "value".
  std::vector<double> read(std::string_view table, std::string_view field) const;

 private:
  const ir::Quantity& quantity(std::string_view name) const;

  const Host* host_;
  const ir::Native* native_;
  ir::State* state_;
};

}  // namespace lusine::native
