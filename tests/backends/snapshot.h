// Runs a program on one back end, and keeps all that a reader can see of it.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "base/errors.h"
#include "cpu/cpu.h"
#include "driver/compile.h"
#include "gpu/device.h"
#include "gpu/gpu.h"
#include "in_node.h"
#include "ir/passes.h"

namespace lusine::backends {

struct Choices {
  bool gpu = false;
  bool wasm = false;
  bool optimised = true;
  int threads = 1;
  ir::Precision precision = ir::Precision::single;
};

// In SI, by name.
using Snapshot = std::map<std::string, std::vector<double>>;

template <typename Engine>
Snapshot look(const ir::Interface& interface, Engine& engine) {
  Snapshot snapshot;
  const std::vector<double> variables = engine.variables();
  for (const ir::Quantity& quantity : interface.quantities) {
    for (const ir::VariableId id : quantity.variables) {
      snapshot[quantity.name].push_back(variables[ir::at(id)] * quantity.format.scale);
    }
  }
  for (const ir::Collection& collection : interface.collections) {
    const bool counted = collection.count != ir::VariableId::none;
    std::vector<double> rows(counted ? static_cast<std::int64_t>(variables[ir::at(collection.count)])
                                     : ir::rows(collection.extent));
    for (const ir::Field& field : collection.fields) {
      std::vector<double>& values = snapshot[collection.name + "." + field.name];
      for (const ir::ColumnId column : field.columns) {
        engine.read(column, 0, rows);
        for (const double held : rows) values.push_back(held * field.format.scale);
      }
    }
  }
  return snapshot;
}

inline Snapshot run(const std::string& text, int steps, const Choices& choices) {
  ir::Program checked = driver::checked({"program.lus", text}, {.precision = choices.precision});
  if (!choices.optimised) ir::lower_intents(checked);
  const auto program = std::make_shared<ir::Program>(choices.optimised ? ir::optimise(std::move(checked)) : checked);
  if (choices.wasm) {
    const RunInNode module(*program, steps);
    EXPECT_EQ(module.outcome().steps, steps);
    EXPECT_FALSE(module.outcome().fault);
    return look(program->interface, module);
  }
  const auto engine = choices.gpu ? gpu::make_engine(program) : cpu::make_engine(program, {.threads = choices.threads});
  EXPECT_FALSE(engine->start().fault);
  EXPECT_EQ(engine->step(steps).steps, steps);
  EXPECT_FALSE(engine->measure().fault);
  return look(program->interface, *engine);
}

// `allowed(name, largest)` is the difference allowed in values of which the largest has that size.
template <typename Allowed>
testing::AssertionResult agree(const Snapshot& expected, const Snapshot& found, const Allowed& allowed) {
  for (const auto& [name, values] : expected) {
    const std::vector<double>& others = found.at(name);
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(value));
    const double most = allowed(name, largest);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (std::abs(values[i] - others.at(i)) <= most) continue;
      return testing::AssertionFailure() << name << "[" << i << "] is " << others[i] << ", not " << values[i];
    }
  }
  return testing::AssertionSuccess();
}

// Why there is no adapter, or empty if there is one.
inline const std::string& gpu_problem() {
  static const std::string problem = []() -> std::string {
    try {
      gpu::open_device();
      return "";
    } catch (const Failure& failure) {
      return failure.what();
    }
  }();
  return problem;
}

}  // namespace lusine::backends
