// WebAssembly's binary format, version 2: numbers, functions and the module that holds them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "wasm/opcodes.h"

namespace lusine::wasm {

enum class ValueType : std::uint8_t { i32 = 0x7f, f32 = 0x7d, f64 = 0x7c, v128 = 0x7b };

struct Bytes {
  std::string text;

  Bytes& byte(int value);
  Bytes& number(std::uint64_t value);
  Bytes& signed_number(std::int64_t value);
  Bytes& op(Code code);
  // Its length, and then itself.
  Bytes& sized(std::string_view content);

  // Every processor that Lusine runs on is little-endian, as WebAssembly is.
  template <typename Plain>
  Bytes& raw(const Plain& value) {
    text.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }
};

// The number of a local. When its last copy goes, later code may use the local for something else.
using Local = std::shared_ptr<const std::uint32_t>;
using Action = std::function<void()>;

// Its parameters and its one result are i32. It must outlive its locals.
class Function {
 public:
  explicit Function(std::uint32_t parameters = 0) : parameters_(parameters) {}
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;

  Local local(ValueType type);
  // Puts what `emit` makes at the function's start. Browsers do not move such work out of loops.
  void at_entry(const Action& emit);
  std::string body() const;

  Bytes code;

 private:
  std::uint32_t parameters_;
  std::vector<ValueType> locals_;
  std::map<ValueType, std::vector<std::uint32_t>> idle_;
  Bytes entry_;
  bool in_entry_ = false;
};

// Gathers a module's parts. Functions are numbered in the order that they are added, after the imports.
class Module {
 public:
  // A function from so many doubles to one, in the module "functions".
  std::uint32_t import(std::string_view name, int operands);
  // The function `call` and the memory of the module "native". The memory is then no longer its own.
  std::uint32_t import_native();
  std::uint32_t add(const Function& function, int parameters = 0);
  void export_as(std::string_view name, std::uint32_t function);
  // For `memory.init`.
  std::uint32_t add_data(std::string_view bytes);

  void add_custom(std::string_view name, std::string_view bytes);

  // It exports its memory.
  std::string finish(std::uint32_t memory_bytes) const;

 private:
  struct Section {
    std::uint32_t count = 0;
    Bytes entries;

    Bytes& next() {
      ++count;
      return entries;
    }
  };

  Section imports_;
  Section functions_;
  Section exports_;
  Section bodies_;
  Section data_;
  Bytes customs_;
  bool shares_memory_ = false;
};

}  // namespace lusine::wasm
