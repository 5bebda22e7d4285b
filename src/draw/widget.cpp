#include "draw/widget.h"

#include <algorithm>

#include "io/text.h"
#include "runtime/widgets.h"

namespace lusine::draw {

std::vector<double> Values::component(std::size_t index) const {
  std::vector<double> picked;
  for (std::size_t i = index; i < numbers.size(); i += components) picked.push_back(numbers[i]);
  return picked;
}

const ir::ColumnProperty* Widget::column(const std::string& name) const {
  return std::get_if<ir::ColumnProperty>(runtime::find_property(widget_, name));
}

const ir::Format& Widget::format(const std::string& name) const {
  if (!has(name)) refuse("this " + widget_.kind + " needs a '" + name + "'");
  return runtime::format_of(widget_.properties.at(name));
}

Values Widget::values(const std::string& name) const {
  if (!has(name)) return {};
  return {format(name), runtime::components(format(name)), simulation_.read(widget_.properties.at(name))};
}

std::optional<double> Widget::number(const std::string& name) const {
  const Values found = values(name);
  return found.numbers.empty() ? std::nullopt : std::optional(found.numbers.front());
}

bool Widget::flag(const std::string& name) const {
  const auto* constant = std::get_if<ir::Constant>(runtime::find_property(widget_, name));
  return constant != nullptr && constant->values.at(0) != 0;
}

std::string Widget::text(const std::string& name) const {
  return runtime::text_property(simulation_.program(), widget_, name);
}

std::vector<std::string> Widget::texts(const std::string& name) const {
  const Values found = values(name);
  std::vector<std::string> texts;
  for (std::size_t row = 0; row < found.rows(); ++row) {
    const auto numbers = std::span(found.numbers).subspan(row * found.components, found.components);
    texts.push_back(runtime::show(simulation_.program(), found.format, numbers));
  }
  return texts;
}

std::string Widget::written(const std::string& name) const {
  if (const auto* quantity = std::get_if<ir::Quantity>(&widget_.properties.at(name))) return quantity->name;
  return column(name) != nullptr ? column(name)->field.name : "";
}

Axis Widget::axis(const std::string& name) const {
  const ir::Format& shown = format(name);
  std::string title = written(name);
  const bool plain = std::ranges::all_of(title, [](char c) { return c == '.' || io::is_word_byte(c); });
  if (plain) {
    title.erase(0, title.find('.') + 1);
    std::ranges::replace(title, '_', ' ');
  }
  return {.name = title, .unit = shown.unit, .whole = shown.kind != ir::Kind::real};
}

void Widget::refuse(const std::string& message) const {
  const auto& sources = simulation_.program().sources;
  if (sources == nullptr) throw Refusal(message);
  throw syntax::ProgramRefusal(*sources, {{.place = widget_.place, .message = message}});
}

std::vector<Widget> widgets_of(runtime::Simulation& simulation, const std::vector<std::string>& kinds) {
  std::vector<Widget> widgets;
  for (const ir::Widget& widget : simulation.interface().widgets) {
    if (std::ranges::find(kinds, widget.kind) != kinds.end()) widgets.emplace_back(simulation, widget);
  }
  return widgets;
}

}  // namespace lusine::draw
