// What the writers of shaders need to know of a stage's values.
#pragma once

#include <optional>
#include <unordered_map>

#include "gpu/schedule.h"

namespace lusine::gpu {

struct Value {
  ir::Op op = ir::Op::constant;
  ir::Type type = ir::Type::real;
  double constant = 0;
  std::optional<Word> word;  // Where it waits in the state buffer, if another piece or dispatch uses it.
};

struct Values {
  std::unordered_map<ir::ValueId, Value> all;
  Word end = 0;  // Of the words that they take.

  const Value& operator[](ir::ValueId id) const { return all.at(id); }
};

Values describe_values(const Schedule& schedule, Word first_word);

}  // namespace lusine::gpu
