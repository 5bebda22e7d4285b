// Measurements, matched to the program's results. Every value here is in SI.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/program.h"

namespace lusine::fit {

// One real number of the state, of a widget or of the settings.
struct Number {
  std::string name;  // "body.r", "ball.position.x"
  ir::VariableId variable = ir::VariableId::none;
  ir::Format format;
};

std::vector<Number> numbers_of(const ir::Quantity& quantity);

struct Measured {
  Number of;
  std::vector<double> values;  // For each time, or NaN.
  std::vector<double> errors;  // Standard ones, likewise. Empty if none were given.
};

struct Data {
  std::vector<double> times;  // In order.
  units::Unit time_unit;
  std::vector<Measured> columns;

  // The measurements among the first rows.
  std::size_t count(std::size_t rows) const;
};

// `name` is the file's. Throws Refusal, with the place and the cause.
Data read_data(const ir::Program& program, const std::string& name, std::string_view bytes);

}  // namespace lusine::fit
