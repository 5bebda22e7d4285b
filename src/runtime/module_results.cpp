#include "runtime/module_results.h"

#include <string_view>

namespace lusine::runtime {
namespace {

bool is_rigid_result(std::string_view table, std::string_view field) {
  if (table == "world.bodies") return field == "mass" || field == "inertia" || field == "contact_force";
  return table == "world.joints" || table == "world.touches";
}

}  // namespace

std::vector<ir::ColumnId> module_results(const ir::Program& program) {
  std::vector<ir::ColumnId> columns;
  for (const ir::Native& native : program.natives) {
    if (!native.name.starts_with("rigid.")) continue;
    for (const ir::Collection& table : native.collections) {
      for (const ir::Field& field : table.fields) {
        if (!is_rigid_result(table.name, field.name)) continue;
        columns.insert(columns.end(), field.columns.begin(), field.columns.end());
      }
    }
  }
  return columns;
}

}  // namespace lusine::runtime
