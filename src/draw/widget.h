// A widget of a running program, and its properties as they are now.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "draw/scale.h"
#include "runtime/simulation.h"

namespace lusine::draw {

// A property's values in SI, row by row. One that is not a column has one row.
struct Values {
  ir::Format format;
  std::size_t components = 1;
  std::vector<double> numbers;

  std::size_t rows() const { return numbers.size() / components; }
  std::vector<double> component(std::size_t index) const;
};

class Widget {
 public:
  Widget(runtime::Simulation& simulation, const ir::Widget& widget) : simulation_(simulation), widget_(widget) {}

  runtime::Simulation& simulation() const { return simulation_; }
  const ir::Widget& source() const { return widget_; }

  bool has(const std::string& name) const { return widget_.properties.contains(name); }
  // Null if the property is not a column.
  const ir::ColumnProperty* column(const std::string& name) const;
  // No rows if the property is `none`.
  Values values(const std::string& name) const;
  std::optional<double> number(const std::string& name) const;
  // Of a property that is a constant. It runs nothing, so a listener may ask.
  bool flag(const std::string& name) const;
  std::string text(const std::string& name) const;
  std::vector<std::string> texts(const std::string& name) const;
  // The property as the program wrote it. Empty for a constant.
  std::string written(const std::string& name) const;
  // Named as the program wrote the property, less its struct or collection.
  Axis axis(const std::string& name) const;
  const ir::Format& format(const std::string& name) const;

  // Throws Refusal, with the widget's place.
  [[noreturn]] void refuse(const std::string& message) const;

 private:
  runtime::Simulation& simulation_;
  const ir::Widget& widget_;
};

// Those of the kinds, in order.
std::vector<Widget> widgets_of(runtime::Simulation& simulation, const std::vector<std::string>& kinds);

}  // namespace lusine::draw
