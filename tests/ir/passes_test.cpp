// That the passes make the gains they are for, and hold back where they must.
#include "ir/passes.h"

#include <gtest/gtest.h>

#include "ir/print.h"
#include "ir/verify.h"
#include "model.h"
#include "writer.h"

namespace lusine::ir {
namespace {

class Optimised : public testing::Test, protected Writer {
 protected:
  void finish_and_optimise() {
    const Program original = finish();
    ASSERT_EQ(verify(original), std::vector<std::string>{});
    result = optimise(original);
    ASSERT_EQ(verify(result), std::vector<std::string>{});
    Model before(original);
    Model after(result);
    ASSERT_EQ(before.run(original.step), after.run(result.step));
    EXPECT_EQ(before.state(), after.state());
  }

  static int count_in(const Block& block, Op op) {
    int found = 0;
    walk(block, [&](const Instruction& instruction) { found += instruction.op == op ? 1 : 0; });
    return found;
  }
  int count(Op op) const { return count_in(result.step, op); }
  int count_in_kernels(Op op) const {
    int found = 0;
    walk(result.step,
         [&](const Instruction& outer) { found += outer.op == Op::parallel ? count_in(outer.blocks[0], op) : 0; });
    return found;
  }
  auto buffers() const {
    return std::ranges::count_if(result.columns, [](const Column& held) { return rows(held.extent) > 0; });
  }

  void smooth(ColumnId to, ColumnId from) {
    kernel([&] { write(to, apply(Op::add, {read(from, -1), read(from, 1)})); });
  }
  void square(ColumnId to, ColumnId from) {
    kernel([&] { write(to, apply(Op::multiply, {read(from), read(from)})); });
  }
  void copy(ColumnId to, ColumnId from) {
    kernel([&] { write(to, read(from)); });
  }

  Program result;
};

TEST_F(Optimised, StoresAreForwardedAndOnlyTheLastIsKept) {
  const VariableId x = variable(3);
  const ValueId local = apply(Op::local, {real(2)});
  store(x, apply(Op::add, {load(x), apply(Op::sqrt, {apply(Op::add, {apply(Op::get, {local}), real(2)})})}));
  store(x, apply(Op::multiply, {load(x), load(x)}));
  finish_and_optimise();
  EXPECT_EQ(print(result), R"(precision double
variable v0: real = 3

start {
}

step {
  %0: real = constant 2
  %1: real = load v0
  %2: real = add %1 %0
  %3: real = multiply %2 %2
  store v0 %3
}

measure {
}
)");
}

TEST_F(Optimised, UniformArithmeticLeavesTheKernel) {
  const VariableId k = variable(6);
  const VariableId m = variable(2);
  const ColumnId x = column();
  kernel([&] { write(x, apply(Op::multiply, {apply(Op::divide, {load(k), load(m)}), read(x)})); });
  finish_and_optimise();
  EXPECT_EQ(count(Op::divide), 1);
  EXPECT_EQ(count_in_kernels(Op::divide) + count_in_kernels(Op::load), 0);
}

TEST_F(Optimised, AnIndexThatCannotBeOutOfRangeIsNotChecked) {
  const ColumnId x = column();
  const ColumnId y = column();
  kernel([&] {
    repeat(integer(0), integer(5), [&](ValueId i) {
      require(less(i, integer(5)));
      require(less(i, apply(Op::add, {row(), integer(5)}, Type::integer)));
      write(y, apply(Op::add, {read(y), gather(x, i)}));
    });
  });
  finish_and_optimise();
  EXPECT_EQ(count(Op::require), 0);
}

TEST_F(Optimised, FusionDoesAwayWithScratch) {
  const ColumnId x = column();
  const ColumnId between = scratch();
  const VariableId time = variable();
  square(between, x);
  store(time, apply(Op::add, {load(time), real(1)}));
  kernel([&] { write(x, apply(Op::add, {read(between), load(time)})); });
  finish_and_optimise();
  EXPECT_EQ(count(Op::parallel), 1);
  EXPECT_EQ(count(Op::write), 1);
  EXPECT_EQ(buffers(), 1);
}

TEST_F(Optimised, AStencilWaitsForItsInputButTakesInWhatFollows) {
  const ColumnId x = column();
  const ColumnId a = column();
  const ColumnId v = column();
  square(x, v);
  smooth(a, x);
  square(v, a);
  finish_and_optimise();
  EXPECT_EQ(count(Op::parallel), 2);
  EXPECT_EQ(count(Op::read), 3);
}

TEST_F(Optimised, KernelsFuseAcrossASwap) {
  const ColumnId t = column();
  const ColumnId twin = scratch();
  smooth(twin, t);
  swap(t, twin);
  square(t, t);
  finish_and_optimise();
  EXPECT_EQ(count(Op::parallel), 1);
  EXPECT_EQ(count(Op::write), 1);
}

TEST_F(Optimised, AKernelWaitsForTheSumThatItUses) {
  const ColumnId x = column();
  const ValueId total = apply(Op::local, {real(0)});
  kernel([&] { emit({.op = Op::reduce, .operands = {total, read(x)}}); });
  kernel([&] { write(x, apply(Op::divide, {read(x), apply(Op::get, {total})})); });
  finish_and_optimise();
  EXPECT_EQ(count(Op::parallel), 2);
}

TEST_F(Optimised, FusionStopsBeforeAKernelIsHuge) {
  const ColumnId x = column();
  for (int i = 0; i < 3000; ++i) kernel([&] { write(x, apply(Op::sin, {read(x)})); });
  finish_and_optimise();
  EXPECT_GT(count(Op::parallel), 2);
  EXPECT_LT(count(Op::parallel), 20);
}

TEST_F(Optimised, LeapfrogRotatesItsBuffersInsideALoop) {
  const ColumnId previous = column();
  const ColumnId current = column();
  const ColumnId next = scratch();
  repeat(integer(0), integer(4), [&](ValueId) {
    kernel([&] { write(next, apply(Op::subtract, {read(current, 1), read(previous)})); });
    copy(previous, current);
    copy(current, next);
  });
  finish_and_optimise();
  EXPECT_EQ(count(Op::parallel), 1);
  EXPECT_LE(count(Op::write), 2);
  EXPECT_GE(count(Op::swap), 1);
}

TEST_F(Optimised, ACopyOfWhatIsStillNeededStaysACopy) {
  const ColumnId x = column();
  copy(column(), x);
  finish_and_optimise();
  EXPECT_EQ(count(Op::swap), 0);
}

TEST_F(Optimised, ACopyThatBecomesASwapHandsOnItsCheck) {
  const ColumnId x = column();
  const ColumnId next = scratch();
  smooth(next, x);
  kernel([&] { emit({.op = Op::write, .operands = {read(next)}, .column = x, .fault = FaultId{0}}); });
  finish_and_optimise();
  EXPECT_EQ(count(Op::swap), 1);
  EXPECT_NE(print(result).find("fault 0"), std::string::npos);
}

TEST_F(Optimised, ACopyOfUncheckedValuesKeepsItsCheck) {
  const ColumnId x = column();
  const ColumnId next = scratch();
  smooth(next, x);
  emit({.op = Op::scatter, .operands = {integer(0), real(1)}, .column = next});
  kernel([&] { emit({.op = Op::write, .operands = {read(next)}, .column = x, .fault = FaultId{0}}); });
  finish_and_optimise();
  EXPECT_EQ(count(Op::swap), 0);
  EXPECT_EQ(result.step.back().blocks[0].back().fault, FaultId{0});
}

TEST_F(Optimised, StencilsInTurnShareOneTwin) {
  const ColumnId t = column();
  repeat(integer(0), integer(2), [&](ValueId) {
    for (int i = 0; i < 3; ++i) {
      const ColumnId twin = scratch();
      smooth(twin, t);
      swap(t, twin);
    }
  });
  finish_and_optimise();
  EXPECT_EQ(buffers(), 2);
}

TEST_F(Optimised, ACopyOfWhatTheKernelThenChangesStaysACopy) {
  const ColumnId x = column();
  const ColumnId y = column();
  kernel([&] {
    const ValueId old = read(x);
    write(x, real(7));
    write(y, old);
  });
  smooth(x, y);
  Program swapped = finish();
  swap_buffers(swapped);
  EXPECT_EQ(count_in(swapped.step, Op::swap), 0);
}

TEST_F(Optimised, ScratchThatALoopReadsAgainIsNotShared) {
  const ColumnId x = column();
  const ColumnId y = column();
  const ColumnId source = scratch();
  const ColumnId twin = scratch();
  smooth(source, x);
  repeat(integer(0), integer(2), [&](ValueId) {
    smooth(y, source);
    smooth(twin, y);
    swap(x, twin);
  });
  finish_and_optimise();
  EXPECT_EQ(buffers(), 4);
}

TEST_F(Optimised, AStoreThatTheNextTurnReadsIsKept) {
  const VariableId x = variable(1);
  const VariableId total = variable();
  repeat(integer(0), integer(3), [&](ValueId) {
    store(total, apply(Op::add, {load(total), load(x)}));
    store(x, load(total));
  });
  store(x, real(0));
  finish_and_optimise();
  EXPECT_EQ(count(Op::store), 3);
}

TEST_F(Optimised, TheFirstOfTwoFaultsStaysFirst) {
  const ColumnId x = column();
  const VariableId limit = variable(100);
  kernel([&] { require(less(read(x), real(100))); });
  require(less(real(0), load(limit)));
  square(x, x);
  finish_and_optimise();
  const auto where = [&](Op op) { return std::ranges::find(result.step, op, &Instruction::op) - result.step.begin(); };
  EXPECT_LT(where(Op::parallel), where(Op::require));
  EXPECT_EQ(count(Op::require), 2);
}

class Verified : public testing::Test, protected Writer {
 protected:
  void expect_problem(const std::string& words) {
    const std::vector<std::string> problems = verify(finish());
    ASSERT_EQ(problems.size(), 1);
    EXPECT_NE(problems[0].find(words), std::string::npos) << problems[0];
  }
};

TEST_F(Verified, AValueIsNotVisibleAfterItsBlock) {
  ValueId inner = ValueId::none;
  kernel([&] { inner = real(1); });
  store(variable(), inner);
  expect_problem("not visible");
}

TEST_F(Verified, OperandsHaveTheRightType) {
  apply(Op::add, {real(1), integer(1)});
  expect_problem("wrong type");
}

TEST_F(Verified, RowsDoNotRace) {
  const ColumnId x = column();
  kernel([&] { write(x, read(x, 1)); });
  expect_problem("race");
}

TEST_F(Verified, AKernelStoresNoVariable) {
  kernel([&] { store(variable(), real(1)); });
  expect_problem("in a kernel");
}

}  // namespace
}  // namespace lusine::ir
