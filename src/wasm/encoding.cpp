#include "wasm/encoding.h"

#include <utility>

namespace lusine::wasm {
namespace {

enum class Id : std::uint8_t {
  custom = 0,
  types = 1,
  imports = 2,
  functions = 3,
  memory = 5,
  exports = 7,
  code = 10,
  data = 11,
  data_count = 12,
};

constexpr int function_kind = 0;
constexpr int memory_kind = 2;
constexpr int function_type = 0x60;
constexpr int passive = 1;
constexpr int unbounded = 0;
constexpr int bounded = 1;
constexpr std::uint64_t page = 1 << 16;

// The module's types: from 0 or 1 integers to one, and then from 1 or 2 doubles to one.
constexpr std::pair<ValueType, int> signatures[] = {
    {ValueType::i32, 0}, {ValueType::i32, 1}, {ValueType::f64, 1}, {ValueType::f64, 2}};

}  // namespace

Bytes& Bytes::byte(int value) {
  text += static_cast<char>(value);
  return *this;
}

Bytes& Bytes::number(std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) byte(static_cast<int>((value & 0x7fU) | 0x80U));
  return byte(static_cast<int>(value));
}

Bytes& Bytes::signed_number(std::int64_t value) {
  for (; value < -0x40 || value >= 0x40; value >>= 7) byte(static_cast<int>((value & 0x7f) | 0x80));
  return byte(static_cast<int>(value & 0x7f));
}

Bytes& Bytes::op(Code code) {
  const auto bits = static_cast<unsigned>(code);
  return bits <= 0xff ? byte(static_cast<int>(bits)) : byte(static_cast<int>(bits >> 8U)).number(bits & 0xffU);
}

Bytes& Bytes::sized(std::string_view content) {
  number(content.size()).text += content;
  return *this;
}

// Code that has been made already runs after the entry's, so a local that is set there must be new.
Local Function::local(ValueType type) {
  std::vector<std::uint32_t>& idle = idle_[type];
  if (idle.empty() || in_entry_) {
    idle.push_back(parameters_ + locals_.size());
    locals_.push_back(type);
  }
  const auto release = [&idle](const std::uint32_t* number) {
    idle.push_back(*std::unique_ptr<const std::uint32_t>(number));
  };
  Local taken(std::make_unique<std::uint32_t>(idle.back()).release(), release);
  idle.pop_back();
  return taken;
}

void Function::at_entry(const Action& emit) {
  if (in_entry_) return emit();
  std::swap(code, entry_);
  in_entry_ = true;
  emit();
  in_entry_ = false;
  std::swap(code, entry_);
}

std::string Function::body() const {
  Bytes body;
  body.number(locals_.size());
  for (const ValueType type : locals_) body.number(1).byte(static_cast<int>(type));
  body.text += entry_.text + code.text;
  return body.op(Code::end).text;
}

std::uint32_t Module::import(std::string_view name, int operands) {
  imports_.next().sized("functions").sized(name).byte(function_kind).number(1 + operands);
  return imports_.count - 1;
}

std::uint32_t Module::import_native() {
  shares_memory_ = true;
  imports_.next().sized("native").sized("call").byte(function_kind).number(1);
  return imports_.count - 1;
}

std::uint32_t Module::add(const Function& function, int parameters) {
  functions_.next().number(parameters);
  bodies_.next().sized(function.body());
  return imports_.count + functions_.count - 1;
}

void Module::export_as(std::string_view name, std::uint32_t function) {
  exports_.next().sized(name).byte(function_kind).number(function);
}

std::uint32_t Module::add_data(std::string_view bytes) {
  data_.next().byte(passive).sized(bytes);
  return data_.count - 1;
}

void Module::add_custom(std::string_view name, std::string_view bytes) {
  customs_.byte(static_cast<int>(Id::custom)).sized(Bytes().sized(name).text + std::string(bytes));
}

std::string Module::finish(std::uint32_t memory_bytes) const {
  Section types;
  for (const auto& [type, operands] : signatures) {
    const auto letter = static_cast<char>(type);
    types.next().byte(function_type).sized(std::string(operands, letter)).sized(std::string(1, letter));
  }
  const std::uint64_t pages = (memory_bytes + page - 1) / page;
  Section memory;
  Section imports = imports_;
  if (shares_memory_) {
    imports.next().sized("native").sized("memory").byte(memory_kind).byte(unbounded).number(pages);
  } else {
    memory.next().byte(bounded).number(pages).number(pages);
  }
  Section exports = exports_;
  exports.next().sized("memory").byte(memory_kind).number(0);

  Bytes module{std::string("\0asm\1\0\0\0", 8)};
  const auto add = [&](Id id, const Section& section) {
    module.byte(static_cast<int>(id)).sized(Bytes().number(section.count).text + section.entries.text);
  };
  add(Id::types, types);
  add(Id::imports, imports);
  add(Id::functions, functions_);
  add(Id::memory, memory);
  add(Id::exports, exports);
  add(Id::data_count, {.count = data_.count});
  add(Id::code, bodies_);
  add(Id::data, data_);
  return module.text + customs_.text;
}

}  // namespace lusine::wasm
