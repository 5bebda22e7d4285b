#include "native/table.h"

#include <algorithm>
#include <cstring>

#include "ir/cells.h"

namespace lusine::native {

Field::Field(const Call& call, std::string_view table, std::string_view name)
    : state_(&call.state()),
      field_(&call.field(table, name)),
      single_(call.program().precision == ir::Precision::single) {}

bool Field::blank(std::size_t rows) const {
  for (std::size_t part = 0; part < field_->columns.size() && rows > 0; ++part) {
    const auto* const first = static_cast<const char*>(data(part));
    if (first[0] != 0 || std::memcmp(first, first + 1, bytes(rows) - 1) != 0) return false;
  }
  return true;
}

void Field::clear(std::size_t first, std::size_t end) const {
  for (std::size_t part = 0; part < field_->columns.size(); ++part) {
    std::memset(static_cast<char*>(data(part)) + bytes(first), 0, bytes(end - first));
  }
}

Table::Table(const Call& call, std::string_view name)
    : program_(&call.program()), state_(&call.state()), table_(&call.table(name)) {}

bool Table::read_at_once(std::string_view field) const {
  std::vector<ir::ColumnId> columns;
  for (const ir::Field& one : table_->fields) {
    if (field.empty() || one.name == field) columns.insert(columns.end(), one.columns.begin(), one.columns.end());
  }
  bool read = std::ranges::any_of(columns, [&](ir::ColumnId id) { return !program_->columns[ir::at(id)].kept; });
  for (const ir::Block* stage : {&program_->start, &program_->step}) {
    ir::walk(*stage, [&](const ir::Instruction& each) {
      if (!ir::reads_column(each.op) && each.op != ir::Op::swap) return;
      read = read || std::ranges::count(columns, each.column) + std::ranges::count(columns, each.other) > 0;
    });
  }
  return read;
}

}  // namespace lusine::native
