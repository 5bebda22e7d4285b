// What a stage does to state, and the rules that follow from that.
#pragma once

#include "check/core/context.h"

namespace lusine::check {

using Location = std::variant<ir::VariableId, ir::ColumnId>;

// What an instruction reads or writes. A native call is taken to do both to all that it is given.
std::vector<Location> touched(const Context& context, const ir::Instruction& instruction);
bool reads(ir::Op op);
bool writes(ir::Op op);

bool is_state(const Context& context, const Location& location);
const std::string& name_of(const Context& context, const Location& location);

// The state that a block changes, each with the first place that does.
using Changes = std::map<Location, Place>;

Changes changes(const Context& context, const ir::Block& block);

// The first place in the block that reads something changed, and what it reads.
std::optional<std::pair<Place, Location>> first_use(const Context& context, const ir::Block& block,
                                                    const Changes& changed);

// Looking must never change a run: reports each way in which `measure` could.
void check_measure(Context& context, const ir::Block& main, const ir::Block& measure);
// `while_paused` may not stop the run either, nor read what `measure` writes.
void check_paused(Context& context, const ir::Block& paused, const ir::Block& measure);

// What only `measure` writes, but not on every path. Left alone, it would show what an earlier look put there.
std::vector<Location> stale_results(const Context& context, const ir::Block& measure,
                                    std::initializer_list<const ir::Block*> others);

// Emits code that gives each its initial value.
void reset(Context& context, const std::vector<Location>& locations);

// Makes every store to state stop the run if its value is not finite.
void watch_state(Context& context, ir::Block& block);

// A column that more than one stage uses is not scratch, whoever declared it.
void keep_shared_columns(Context& context, std::initializer_list<const ir::Block*> stages);

}  // namespace lusine::check
