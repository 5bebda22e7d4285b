// What is built into the language and cannot be written in it. The rest is in library/prelude.lus.
#pragma once

#include "check/core/context.h"

namespace lusine::check {

struct Call {
  Context& context;
  const Builtin& builtin;
  Arguments arguments;
  Place place;

  const Value& operator[](std::size_t position) const { return arguments[position].value; }
  std::size_t size() const { return arguments.size(); }

  // A mistake: the argument is not what `wanted` says.
  [[noreturn]] void refuse(std::size_t position, std::string_view wanted, const std::string& help = "") const;
  const Column& column(std::size_t position) const;
  const Row& row(std::size_t position) const;
  Scalar integer(std::size_t position) const;
};

// How a built-in takes its arguments.
enum class Takes : std::uint8_t {
  values,   // Read.
  rows,     // Read, and if any is a column, row by row.
  storage,  // As they are.
  named,    // As they are, with names.
};

struct Builtin {
  static constexpr std::size_t any_number = 4096;

  std::string_view name;
  std::size_t least;
  std::size_t most;
  Takes takes;
  Value (*run)(const Call&);
  ir::Op op = ir::Op::constant;  // For those that share a `run`.
};

std::span<const Builtin> maths_builtins();
std::span<const Builtin> collection_builtins();
std::span<const Builtin> kernel_builtins();
std::span<const Builtin> slice_builtins();
std::span<const Builtin> printing_builtins();
std::span<const Builtin> program_builtins();
std::span<const Builtin> derivative_builtins();

// By its whole name: "sin", "int", "lusine.stop".
std::optional<Value> find_builtin(Context& context, std::string_view name);
void list_builtins(std::string_view prefix, std::vector<std::string>& names);

Value call_builtin(Context& context, const Builtin& builtin, Arguments arguments, Place place);

}  // namespace lusine::check
