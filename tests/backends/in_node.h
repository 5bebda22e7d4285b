// A whole run of a program as WebAssembly, and the state that it left.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "io/files.h"
#include "ir/engine.h"
#include "os/process.h"
#include "wasm/wasm.h"

namespace lusine::backends {

class RunInNode {
 public:
  RunInNode(const ir::Program& program, int steps) {
    const std::string path = testing::TempDir() + "lusine-module-" + std::to_string(getpid());
    io::write_file(path, wasm::compile(program));
    if (!os::Child({LUSINE_NODE, LUSINE_MODULE_RUNNER, path, std::to_string(steps), path}).finish())
      throw std::runtime_error("Node could not run " + path);
    const std::string bytes = io::read_file(path, std::size_t{1} << 31U);
    std::filesystem::remove(path);
    numbers_.resize(bytes.size() / sizeof(double));
    std::memcpy(numbers_.data(), bytes.data(), bytes.size());
    starts_ = {head + std::ssize(program.variables)};
    for (const ir::Column& column : program.columns) starts_.push_back(starts_.back() + ir::rows(column.extent));
  }

  ir::Outcome outcome() const {
    ir::Outcome outcome{.steps = static_cast<std::int64_t>(numbers_[0])};
    if (numbers_[1] >= 0) outcome.fault = {ir::FaultId(numbers_[1]), {numbers_[2], numbers_[3], numbers_[4]}};
    return outcome;
  }

  std::vector<double> variables() const { return {numbers_.begin() + head, numbers_.begin() + starts_[0]}; }

  void read(ir::ColumnId column, std::int64_t first, std::span<double> values) const {
    std::copy_n(numbers_.begin() + starts_[ir::at(column)] + first, values.size(), values.begin());
  }

 private:
  static constexpr std::int64_t head = 5;

  std::vector<double> numbers_;
  std::vector<std::int64_t> starts_;  // Of the columns.
};

}  // namespace lusine::backends
