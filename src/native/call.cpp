#include "native/call.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.h"

namespace lusine::native {
namespace {

template <class Item>
const Item* find_named(const std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

template <class Item>
const Item& named(const std::vector<Item>& items, std::string_view name) {
  if (const Item* item = find_named(items, name)) return *item;
  throw Refusal(fmt::format("this call needs `{}`", name));
}

}  // namespace

Call::Call(const Host& host, const ir::Native& native, ir::State& state)
    : host_(&host), native_(&native), state_(&state) {}

std::string_view Call::verb() const { return std::string_view(native_->name).substr(native_->name.find('.') + 1); }

bool Call::has(std::string_view name) const {
  return find_named(native_->quantities, name) != nullptr || find_named(native_->collections, name) != nullptr;
}

const ir::Quantity& Call::quantity(std::string_view name) const { return named(native_->quantities, name); }

const ir::Collection& Call::table(std::string_view name) const { return named(native_->collections, name); }

const ir::Field& Call::field(std::string_view owner, std::string_view name) const {
  return named(table(owner).fields, name);
}

std::vector<double> Call::numbers(std::string_view name) const {
  const ir::Quantity& found = quantity(name);
  std::vector<double> values;
  for (const ir::VariableId variable : found.variables) values.push_back(state_->get(variable) * found.format.scale);
  return values;
}

double Call::number(std::string_view name) const {
  const ir::Quantity& found = quantity(name);
  return state_->get(found.variables.at(0)) * found.format.scale;
}

void Call::set(std::string_view name, std::span<const double> values) {
  const ir::Quantity& found = quantity(name);
  for (std::size_t i = 0; i < std::min(values.size(), found.variables.size()); ++i) {
    state_->set(found.variables[i], values[i] / found.format.scale);
  }
}

io::Mesh Call::mesh(std::string_view name) const {
  return find_mesh(*host_->program, *host_->files, *native_, integer(name));
}

int Call::rows(std::string_view name) const {
  const ir::Collection& found = table(name);
  if (found.count != ir::VariableId::none) return static_cast<int>(state_->get(found.count));
  return found.extent[0] * found.extent[1] * found.extent[2];
}

std::vector<double> Call::read(std::string_view owner, std::string_view name) const {
  const ir::Field& found = field(owner, name);
  const std::size_t width = found.columns.size();
  std::vector<double> column(rows(owner));
  std::vector<double> values(column.size() * width);
  for (std::size_t part = 0; part < width; ++part) {
    state_->read(found.columns[part], 0, column);
    for (std::size_t row = 0; row < column.size(); ++row) values[row * width + part] = column[row] * found.format.scale;
  }
  return values;
}

}  // namespace lusine::native
