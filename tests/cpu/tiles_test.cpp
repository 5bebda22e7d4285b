#include "cpu/plan.h"
#include "reference.h"

namespace lusine::cpu::test {
namespace {

// A step of a stencil into a twin, a pointwise kernel that depends on the step, and a stencil in place.
struct Waves {
  Waves(ir::Extent extent, bool wraps, int far) {
    Sketch& s = sketch;
    const int axis = extent[2] > 1 ? 2 : static_cast<int>(extent[1] > 1);
    const auto column = [&](int seed) { return s.column(Type::integer, extent, scrambled(ir::rows(extent), seed)); };
    const auto blur = [&](ColumnId from, int reach) {
      ValueId sum = s.apply(Op::multiply, {s.read(from, {1, 0, 0}, {wraps, wraps, wraps}), s.whole(3)});
      for (const int step : {-reach, reach}) {
        ir::Offset offset{};
        offset[axis] = step;
        if (axis == 2) offset[1] = -step;
        sum = s.apply(Op::add, {sum, s.read(from, offset, {wraps, wraps, wraps})});
      }
      return sum;
    };
    height = column(1);
    const ColumnId twin = column(2);
    const ColumnId speed = column(3);
    steps = s.variable(Type::integer);
    s.parallel(extent, [&] { s.write(twin, s.apply(Op::bit_xor, {blur(height, far), s.read(speed)})); });
    s.swap(height, twin);
    s.parallel(extent, [&] { s.write(height, s.apply(Op::add, {s.read(height), s.load(steps)})); });
    s.parallel(extent, [&] { s.write(speed, s.apply(Op::subtract, {s.read(speed), blur(height, 1)})); });
    s.store(steps, s.apply(Op::add, {s.load(steps), s.whole(1)}));
  }

  Sketch sketch{ir::Precision::single};
  ColumnId height{};
  ir::VariableId steps{};
};

TEST(Tiles, GiveWhatWholePassesGive) {
  for (const ir::Extent& extent : {ir::Extent{2049, 1, 1}, {11, 70, 1}, {4, 3, 50}}) {
    for (const bool wraps : {false, true}) {
      const Waves waves(extent, wraps, extent[1] == 1 ? 33 : 2);
      ASSERT_EQ(Plan(waves.sketch.program, cramped()).launches[0].manner, Manner::tiled);
      expect_as_reference(waves.sketch, cramped(), wraps ? 1 : 3, 5);
    }
  }
}

TEST(Tiles, InStripsGiveWhatWholePassesGive) {
  for (const bool wraps : {false, true}) {
    const Waves waves({3, 90, 40}, wraps, 2);
    for (const int threads : {1, 2}) {
      Machine machine = cramped();
      // About forty lines of a dozen slabs.
      machine.last_cache = threads * (std::int64_t{36} << 10);
      expect_as_reference(waves.sketch, machine, threads, 5);
    }
  }
}

TEST(Tiles, AreFinishedBeforeOtherCodeLooks) {
  const ir::Extent extent{9, 60, 1};
  Waves waves(extent, true, 1);
  Sketch& s = waves.sketch;
  const ir::VariableId probe = s.variable(Type::integer);
  const auto every = [&](int period, const Body& body) {
    s.branch(s.apply(Op::equal, {s.apply(Op::modulo, {s.load(waves.steps), s.whole(period)}), s.whole(0)}), body);
  };
  every(3, [&] { s.store(probe, s.apply(Op::add, {s.load(probe), s.gather(waves.height, s.whole(200))})); });
  every(4, [&] {
    const ValueId total = s.local(s.load(probe));
    s.parallel(extent, [&] { s.reduce(Op::add, total, s.read(waves.height)); });
    s.store(probe, s.get(total));
  });
  expect_as_reference(s, cramped(), 2, 9);
}

TEST(Tiles, AFaultNamesTheEarliestStepThoughALaterOneIsMetFirst) {
  const ir::Extent extent{8, 200, 1};
  std::vector<double> initial(ir::rows(extent), 1);
  initial[std::size_t{8} * 30] = 1e20;
  initial[std::size_t{8} * 170] = 1e30;
  Sketch s(ir::Precision::single);
  const ColumnId cells = s.column(Type::real, extent, initial);
  const ir::FaultId fault = s.fault();
  const ir::VariableId steps = s.variable(Type::integer);
  s.parallel(extent, [&] { s.write(cells, s.apply(Op::multiply, {s.read(cells), s.real(1e4)}), fault); });
  s.store(steps, s.apply(Op::add, {s.load(steps), s.whole(1)}));
  for (const int threads : {1, 3}) {
    const auto engine = s.engine(cramped(), {.threads = threads});
    const ir::Outcome outcome = engine->step(20);
    EXPECT_EQ(outcome.fault.value_or(ir::RaisedFault{}).fault, fault);
    EXPECT_EQ(outcome.steps, 2);
    EXPECT_EQ(engine->variables()[at(steps)], 2);
  }
}

}  // namespace
}  // namespace lusine::cpu::test
