// A program's variables and columns, in one block of memory that compiled code addresses from its start.
#pragma once

#include <span>

#include "cpu/plan.h"

namespace lusine::cpu {

class State {
 public:
  // Throws Failure if the memory cannot be had.
  explicit State(const Plan& plan);
  ~State();
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  // Gives variables and columns their initial values. Pages of zeros take no memory until they are written.
  void reset();

  Head& head() const { return *reinterpret_cast<Head*>(memory_); }
  // The variables and the columns' addresses: everything that uniform code changes, other than rows.
  std::span<Slot> slots() const;

  double get(ir::VariableId variable) const;
  void set(ir::VariableId variable, double value);

  void* data(ir::ColumnId column) const;
  void read(ir::ColumnId column, std::int64_t first, std::span<double> values) const;
  void write(ir::ColumnId column, std::int64_t first, std::span<const double> values);

 private:
  void map();
  void initialise();
  void check_rows(ir::ColumnId column, std::int64_t first, std::size_t count) const;

  const ir::Program& program_;
  const Layout& layout_;
  std::byte* memory_ = nullptr;
};

}  // namespace lusine::cpu
