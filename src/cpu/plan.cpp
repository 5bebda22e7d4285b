#include "cpu/plan.h"

#include <algorithm>
#include <cstdlib>

#include "cpu/bulk.h"
#include "cpu/pairs.h"
#include "ir/reserves.h"

namespace lusine::cpu {
namespace {

using ir::Op;

// Outside the step, less work than this takes less time to run than to optimise.
constexpr double least_hot_work = 3e6;
// Below this, the call and its arguments are a large part of a kernel's time.
constexpr double most_inlined_work = 1500;
constexpr std::size_t inlining_budget = 3000;  // Instructions.
// Each brings loops of its own, however short its body, and the step's time to compile grows with their square.
constexpr std::size_t most_inlined_kernels = 96;
// Larger bodies hide their own latency and their borders, and are slow to compile twice.
constexpr std::size_t largest_doubled_body = 64;
constexpr std::size_t largest_doubled_loop = 160;
constexpr std::size_t largest_split_body = 400;
constexpr std::int64_t least_rows_for_pairs = 32;

std::size_t depth_of(const ir::Block& block) {
  std::size_t deepest = 0;
  for (const ir::Instruction& instruction : block) {
    for (const ir::Block& inner : instruction.blocks) deepest = std::max(deepest, 1 + depth_of(inner));
  }
  return deepest;
}

double turns(const ir::Instruction& loop, const Routine& routine) {
  constexpr double guess = 24;
  constexpr double most_guessed = 1024;
  const Values& values = routine.values;
  if (const std::optional<double> known = values.turns(loop)) return *known;
  if (values.diverges(loop) || !is_pair_loop(loop)) return guess;
  // Most likely it runs over the live rows of this same table.
  return std::min(static_cast<double>(ir::rows(routine.kernel.extent)), most_guessed);
}

double cost(const ir::Instruction& instruction, const Values& values, int lanes) {
  switch (instruction.op) {
    case Op::constant:
    case Op::load:
    case Op::local:
    case Op::get:
    case Op::set: return 0;
    case Op::divide:
    case Op::floor_divide:
    case Op::modulo:
    case Op::sqrt:
    case Op::rsqrt: return 10;
    case Op::gather:
    case Op::scatter:
    case Op::atomic_add: return values.stride(instruction.operands[0]) == Values::varying ? 3 * lanes : 1;
    default: return instruction.op >= Op::cbrt && ir::is_pure(instruction.op) ? 60 : 1;
  }
}

double vector_work(const ir::Block& block, const Routine& routine, int lanes) {
  double work = 0;
  for (const ir::Instruction& instruction : block) {
    work += cost(instruction, routine.values, lanes);
    const double times = is_loop(instruction) ? turns(instruction, routine) : 1;
    for (const ir::Block& inner : instruction.blocks) work += times * vector_work(inner, routine, lanes);
  }
  return work;
}

// Two vectors at a time halve a loop's overhead and overlap long chains, but lanes that part ways wait for each other.
bool gains_from_doubling(const Routine& routine) {
  const Values& values = routine.values;
  const bool irregular = any_instruction(routine.kernel.body, [&](const ir::Instruction& each) {
    if (is_loop(each)) return values.diverges(each);
    const bool indexed = each.op == Op::gather || each.op == Op::scatter || each.op == Op::atomic_add;
    return indexed && values.stride(each.operands[0]) == Values::varying;
  });
  const bool loops = any_instruction(routine.kernel.body, ir::is_loop);
  return !irregular && routine.schedule.size <= (loops ? largest_doubled_loop : largest_doubled_body);
}

// A row's distance from itself may spoil one stretch of turns, which should be a small part of them all.
int trusted_turns(std::int64_t rows) {
  constexpr std::int64_t stretches = 8;
  constexpr std::int64_t shortest = 16;
  constexpr std::int64_t longest = 512;
  return static_cast<int>(std::clamp(rows / stretches, shortest, longest));
}

class Planner {
 public:
  explicit Planner(Plan& plan)
      : plan_(plan),
        real_bytes_(static_cast<int>(ir::size_of(ir::Type::real, plan.program.precision))),
        changed_in_step_(plan.program.columns.size(), !plan.program.natives.empty()) {}

  void run() {
    for (const Stage stage : {Stage::step, Stage::start, Stage::measure}) collect(plan_.block(stage), stage, false);
    ir::walk(plan_.program.step, [&](const ir::Instruction& each) {
      if (each.op == Op::gather || each.op == Op::read) return;
      for (const ir::ColumnId column : {each.column, each.other}) {
        if (column != ir::ColumnId::none) changed_in_step_[at(column)] = true;
      }
    });
    find_tiled_extents();
    for (Launch& launch : plan_.launches) choose_manner(launch);
    for (const auto& routine : plan_.routines) choose_width(*routine);
    for (std::size_t i = 0; i < stage_sizes_.size(); ++i)
      plan_.hot_stages[i] &= !is_too_large_to_optimise({.instructions = stage_sizes_[i]});
  }

 private:
  int register_lanes() const { return plan_.machine.vector_bytes / real_bytes_; }

  void collect(const ir::Block& block, Stage stage, bool repeated) {
    for (const ir::Instruction& instruction : block) {
      if (instruction.op == Op::swap)
        plan_.swapped[at(instruction.column)] = plan_.swapped[at(instruction.other)] = true;
      if (takes_code(instruction)) ++stage_sizes_[ir::at(stage)];
      if (is_loop(instruction)) plan_.hot_stages[ir::at(stage)] = true;
      if (instruction.op == Op::parallel) {
        add_launch(instruction, stage, repeated);
        continue;
      }
      for (const ir::Block& inner : instruction.blocks) collect(inner, stage, repeated || is_loop(instruction));
    }
  }

  void add_launch(const ir::Instruction& parallel, Stage stage, bool repeated) {
    auto [kernel, bindings] = outline(parallel, plan_.program, plan_.values.definitions());
    std::string bytes = signature(kernel);
    // Code that two places shared could not tell them apart.
    if (plan_.sites) append(bytes, plan_.launches.size());
    const auto [known, added] = signatures_.emplace(std::move(bytes), plan_.routines.size());
    if (added) {
      plan_.routines.push_back(std::make_unique<Routine>(std::move(kernel)));
      survey(*plan_.routines.back());
    }

    Routine& routine = *plan_.routines[known->second];
    Schedule& schedule = routine.schedule;
    const bool unbounded = any_instruction(
        routine.kernel.body, [&](const ir::Instruction& each) { return is_loop(each) && !routine.values.turns(each); });
    schedule.hot |=
        stage == Stage::step || repeated || unbounded || schedule.unit_work * schedule.units >= least_hot_work;
    plan_.launch_of[&parallel] = plan_.launches.size();
    plan_.launches.push_back({known->second, std::move(bindings), stage});
  }

  void survey(Routine& routine) const {
    Schedule& schedule = routine.schedule;
    const ir::Extent& extent = routine.kernel.extent;
    const simd::Footprint footprint = footprint_of(routine.kernel);
    schedule.size = footprint.size;
    schedule.reach = footprint.reach;
    schedule.pairs = ir::rows(extent) >= least_rows_for_pairs && any_instruction(routine.kernel.body, is_pair_loop);
    if (schedule.pairs) schedule.trusted_turns = trusted_turns(ir::rows(extent));
    shape(routine, !footprint.placed);
  }

  void shape(Routine& routine, bool as_one_line) const {
    Schedule& schedule = routine.schedule;
    const ir::Extent& extent = routine.kernel.extent;
    const auto rows = static_cast<std::int32_t>(ir::rows(extent));
    const int lanes = register_lanes();
    schedule.flat = as_one_line || rows == extent[0] || rows == 0;
    schedule.length = schedule.flat ? rows : extent[0];
    schedule.units = schedule.flat ? rows : extent[1] * extent[2];
    const double vectors = schedule.flat ? 1.0 / lanes : 1 + static_cast<int>((extent[0] - 1) / lanes);
    schedule.unit_work = vectors * (1 + vector_work(routine.kernel.body, routine, lanes));
  }

  // Such a kernel depends only on nearby rows, and nothing outside its columns depends on it.
  bool can_tile(const Launch& launch) const {
    const Kernel& kernel = plan_.routine(launch).kernel;
    if (launch.stage != Stage::step || kernel.ranged || !kernel.reductions.empty()) return false;
    return !any_instruction(kernel.body, [&](const ir::Instruction& each) {
      if (each.op == Op::gather)
        return static_cast<bool>(changed_in_step_[at(launch.bindings.columns[at(each.column)])]);
      return each.op == Op::scatter || each.op == Op::atomic_add || is_loop(each);
    });
  }

  // Tiles pay where the columns of one extent overflow the core's own cache.
  void find_tiled_extents() {
    std::map<ir::Extent, std::int64_t> bytes;
    std::vector<bool> counted(plan_.program.columns.size());
    for (const Launch& launch : plan_.launches) {
      if (!can_tile(launch)) continue;
      for (const ir::ColumnId id : launch.bindings.columns) {
        const ir::Column& column = plan_.program.columns[at(id)];
        if (counted[at(id)] || column.extent != plan_.routine(launch).kernel.extent) continue;
        counted[at(id)] = true;
        const auto size = static_cast<std::int64_t>(ir::size_of(column.type, plan_.program.precision));
        bytes[column.extent] += ir::rows(column.extent) * size;
      }
    }
    for (const auto& [extent, total] : bytes) {
      if (total > 2 * plan_.machine.second_cache) plan_.tiled_extents.push_back(extent);
    }
  }

  void choose_manner(Launch& launch) {
    Routine& routine = *plan_.routines[launch.routine];
    Schedule& schedule = routine.schedule;
    const double work = schedule.unit_work * schedule.units;
    // What an atomic_add gives depends on the order of the rows.
    const bool ordered = any_instruction(routine.kernel.body, [&](const ir::Instruction& each) {
      return each.op == Op::atomic_add && each.result != ir::ValueId::none && routine.values.uses(each.result) > 0;
    });
    if (std::ranges::count(plan_.tiled_extents, routine.kernel.extent) > 0 && can_tile(launch)) {
      launch.manner = Manner::tiled;
      shape(routine, false);
    } else if (work >= 4 * plan_.machine.least_shared_work && !ordered) {
      launch.manner = Manner::shared;
    } else if (launch.stage == Stage::step && work <= most_inlined_work &&
               inlined_ + schedule.size <= inlining_budget && inlined_kernels_ < most_inlined_kernels) {
      ++inlined_kernels_;
      launch.manner = Manner::inlined;
      inlined_ += schedule.size;
    }
    schedule.divided |= launch.manner == Manner::tiled || launch.manner == Manner::shared;
    routine.called |= launch.manner != Manner::inlined;
  }

  void choose_width(Routine& routine) const {
    constexpr int least_vectors_to_split = 4;
    Schedule& schedule = routine.schedule;
    schedule.lanes = register_lanes();
    while (schedule.lanes > 2 && schedule.length <= schedule.lanes / 2) schedule.lanes /= 2;
    schedule.hot &= !is_too_large_to_optimise({.instructions = schedule.size,
                                               .columns = routine.kernel.columns.size(),
                                               .depth = depth_of(routine.kernel.body)});
    if (!schedule.hot) return;
    const int least_vectors_to_double = schedule.pairs ? 4 : 16;
    if (schedule.length >= least_vectors_to_double * schedule.lanes && gains_from_doubling(routine))
      schedule.lanes *= 2;
    schedule.split = schedule.length > least_vectors_to_split * schedule.lanes && schedule.size <= largest_split_body &&
                     !any_instruction(routine.kernel.body, ir::is_loop);
  }

  Plan& plan_;
  int real_bytes_;
  std::vector<bool> changed_in_step_;
  std::unordered_map<std::string, std::size_t> signatures_;
  std::size_t inlined_ = 0;
  std::size_t inlined_kernels_ = 0;
  std::array<std::size_t, 3> stage_sizes_{};
};

std::size_t round_up(std::size_t size, std::size_t multiple) { return (size + multiple - 1) / multiple * multiple; }

Layout lay_out(const ir::Program& program) {
  constexpr std::size_t line = 64;
  constexpr std::size_t page = 4096;
  constexpr std::size_t huge_page = 2 << 20;
  // Loads and stores a whole number of pages apart collide in the processor, so large columns start at different places
  // in a page. An odd number of lines, near the golden section of a page, keeps any few of them far apart.
  constexpr std::size_t stagger = 25 * line;
  // A vector with one lane in a column may reach this far outside it.
  constexpr std::size_t margin = std::size_t{2} * most_lanes * Values::widest_stride * sizeof(double);

  Layout layout;
  layout.variables = round_up(sizeof(Head), line);
  layout.pointers = layout.variables + program.variables.size() * sizeof(Slot);
  layout.pointers_end = layout.pointers + program.columns.size() * sizeof(Slot);
  std::size_t end = round_up(layout.pointers_end, line) + margin;
  std::size_t large = 0;
  layout.columns.resize(program.columns.size());
  const auto reserved = ir::reserved_columns(program);
  const auto place_columns = [&](bool in_reserve) {
    for (std::size_t index = 0; index < program.columns.size(); ++index) {
      if (reserved.contains(ir::ColumnId(index)) != in_reserve) continue;
      const ir::Column& column = program.columns[index];
      const std::size_t bytes =
          round_up(ir::rows(column.extent), most_lanes) * ir::size_of(column.type, program.precision);
      // Taking the first such place keeps the components of a vector equally spaced, as one strided array needs.
      if (bytes > page / 2) end += (large++ * stagger + page - end % page) % page;
      layout.columns[index] = end;
      end += bytes + line;
    }
    // Linux starts a mapping on a huge page's boundary only if it is a whole number of them.
    return end = round_up(end + margin, end > huge_page ? huge_page : page);
  };
  layout.reserve = place_columns(false);
  layout.size = reserved.empty() ? layout.reserve : place_columns(true);
  return layout;
}

}  // namespace

Plan::Plan(const ir::Program& program, Machine machine, bool profiled)
    : program(program),
      machine(std::move(machine)),
      values(program),
      layout(lay_out(program)),
      swapped(program.columns.size()) {
  hot_stages[ir::at(Stage::step)] = true;
  if (profiled) sites.emplace(program);
  Planner(*this).run();
}

const ir::Block& Plan::block(Stage stage) const {
  if (stage == Stage::start) return program.start;
  return stage == Stage::step ? program.step : program.measure;
}

}  // namespace lusine::cpu
