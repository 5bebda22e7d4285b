#include "wasm/wasm.h"

#include <algorithm>

#include "base/errors.h"
#include "ir/archive.h"
#include "wasm/emitter.h"

namespace lusine::wasm {
namespace {

using ir::Op;

void import_functions(Unit& unit) {
  for (const ir::Block* stage : {&unit.program.start, &unit.program.step, &unit.program.measure}) {
    ir::walk(*stage, [&](const ir::Instruction& each) {
      const bool is_called = each.op == Op::modulo ? each.type == ir::Type::real : each.op >= Op::cbrt;
      if (!ir::is_pure(each.op) || !is_called || unit.imports.contains(each.op)) return;
      unit.imports[each.op] = unit.module.import(ir::name(each.op), static_cast<int>(each.operands.size()));
    });
  }
}

std::uint32_t define_reset(Unit& unit) {
  const auto& [program, layout, imports, module] = unit;
  Builder builder(imports);
  const auto push = [&](std::initializer_list<std::size_t> numbers) {
    for (const std::size_t number : numbers) builder.push(Builder::integer(static_cast<double>(number)));
  };
  const auto write = [&](std::uint32_t address, const Bytes& bytes) {
    push({address, 0, bytes.text.size()});
    builder.code.op(Code::memory_init).number(unit.module.add_data(bytes.text)).byte(0);
  };
  // Native code shares this memory, so its runner takes a new one instead.
  if (program.natives.empty()) {
    push({0, 0, layout.end});
    builder.code.op(Code::memory_fill).byte(0);
  }
  Bytes head;
  for (const ir::Variable& variable : program.variables) {
    const std::size_t next = head.text.size() + Layout::slot;
    add_value(head, kind_of(variable.type, program.precision), variable.initial);
    head.text.resize(next);
  }
  for (const std::uint32_t address : layout.columns) head.raw(address);
  write(layout.variables, head);
  for (std::size_t index = 0; const ir::Column& column : program.columns) {
    Bytes rows;
    const auto count = std::min<std::size_t>(column.initial.size(), ir::rows(column.extent));
    for (const double value : std::span(column.initial).first(count))
      add_value(rows, kind_of(column.type, program.precision), value);
    if (count > 0) write(layout.columns[index], rows);
    ++index;
  }
  push({0});
  return unit.module.add(builder);
}

// A browser swaps a function for its optimised code only between calls, so each step is a call.
std::uint32_t define_steps(Unit& unit, std::uint32_t one_step) {
  Builder builder(unit.imports, 1);
  const Value finished = builder.copy(Builder::integer(0));
  const auto leave_if = [&](const Value& condition) { builder.when(condition, [&] { builder.leave(finished); }); };
  builder.count(finished, builder.parameter(), 1, [&] {
    if (unit.program.stop != ir::VariableId::none)
      leave_if(builder.load(Kind::boolean, {Builder::integer(0), unit.layout.of(unit.program.stop)}));
    leave_if(builder.call(one_step));
  });
  builder.push(finished);
  return unit.module.add(builder, 1);
}

std::string describe(const ir::Program& program, const Layout& layout) {
  Bytes words;
  const auto add = [&](auto number) { words.raw(static_cast<std::int32_t>(number)); };
  add(layout.fault);
  add(layout.end);
  add(program.stop);
  add(program.variables.size());
  add(program.columns.size());
  for (const ir::Variable& variable : program.variables) add(kind_of(variable.type, program.precision));
  for (const ir::Column& column : program.columns) add(kind_of(column.type, program.precision));
  for (const ir::Column& column : program.columns) add(ir::rows(column.extent));
  return words.text;
}

// What native code reads of a program.
std::string pack_for_native_code(ir::Program program) {
  program.interface = {};
  program.sources = nullptr;
  program.faults.clear();
  program.warnings.clear();
  program.inputs.clear();
  for (ir::Column& column : program.columns) column.initial.clear();
  return ir::pack(program);
}

}  // namespace

std::string obstacle(const ir::Program& program) {
  for (const ir::Native& native : program.natives) {
    if (!native.name.starts_with("rigid.")) return "it calls native code other than rigid bodies'";
  }
  return Layout(program).end > Layout::most_bytes ? "its tables, at their full capacity, take more than 2 GB" : "";
}

std::string compile(const ir::Program& program, std::span<const std::string> meshes) {
  if (const std::string why = obstacle(program); !why.empty()) throw Refusal("WebAssembly cannot run it: " + why);
  Unit unit{program, Layout(program)};
  import_functions(unit);
  if (!program.natives.empty()) {
    unit.imports[Op::native] = unit.module.import_native();
    unit.module.add_custom("program", pack_for_native_code(program));
    for (const std::string& mesh : meshes) unit.module.add_custom("mesh", mesh);
  }
  const simd::Values values(program);
  unit.module.export_as("reset", define_reset(unit));
  unit.module.export_as("start", define_stage(unit, values, program.start));
  unit.module.export_as("step", define_steps(unit, define_stage(unit, values, program.step)));
  unit.module.export_as("measure", define_stage(unit, values, program.measure));
  unit.module.add_custom("lusine", describe(program, unit.layout));
  return unit.module.finish(static_cast<std::uint32_t>(unit.layout.end));
}

}  // namespace lusine::wasm
