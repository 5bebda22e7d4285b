// A program's state where its WebAssembly module keeps it.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "ir/state.h"
#include "wasm/layout.h"

namespace lusine::browser {

class State final : public ir::State {
 public:
  explicit State(const ir::Program& program) : program_(&program), layout_(program) {}

  double get(ir::VariableId id) override {
    return as(program_->variables[at(id)].type, place(layout_.of(id)), [](auto* value) -> double { return *value; });
  }

  void set(ir::VariableId id, double value) override {
    as(program_->variables[at(id)].type, place(layout_.of(id)), [&](auto* slot) { *slot = value; });
    const auto counted = layout_.growing.find(id);
    if (counted == layout_.growing.end()) return;
    for (const ir::ColumnId column : counted->second) make_room(column, static_cast<std::size_t>(value));
  }

  void read(ir::ColumnId id, std::int64_t first, std::span<double> values) override {
    as(program_->columns[at(id)].type, data(id),
       [&](auto* rows) { std::copy_n(rows + first, values.size(), values.begin()); });
  }

  void* data(ir::ColumnId id) override { return *static_cast<void**>(place(layout_.pointer_to(id))); }

 private:
  static void* place(std::uint32_t address) { return reinterpret_cast<void*>(address); }

  void make_room(ir::ColumnId id, std::size_t rows) {
    std::vector<std::byte>& bytes = grown_[id];
    const std::size_t needed = rows * ir::size_of(program_->columns[at(id)].type, program_->precision);
    bytes.resize(std::max<std::size_t>(bytes.size(), needed + wasm::Layout::margin));
    *static_cast<void**>(place(layout_.pointer_to(id))) = bytes.data();
  }

  template <typename Use>
  std::invoke_result_t<Use, float*> as(ir::Type type, void* address, const Use& use) const {
    if (type == ir::Type::integer) return use(static_cast<std::int32_t*>(address));
    if (type != ir::Type::real) return use(static_cast<std::uint32_t*>(address));
    if (program_->precision == ir::Precision::single) return use(static_cast<float*>(address));
    return use(static_cast<double*>(address));
  }

  const ir::Program* program_;
  wasm::Layout layout_;
  std::map<ir::ColumnId, std::vector<std::byte>> grown_;
};

}  // namespace lusine::browser
