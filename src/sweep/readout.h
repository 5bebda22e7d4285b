// What a run reports: its state outside collections, and its panels' values and checks, as columns of scalars.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sweep/job.h"

namespace lusine::sweep {

class Readout {
 public:
  // The columns that `watched` names, in its order, or else all. A name may be a whole vector's.
  Readout(const ir::Program& program, const std::vector<std::string>& watched);

  const std::shared_ptr<const Columns>& columns() const { return columns_; }
  std::vector<double> read(runtime::Simulation& simulation) const;

 private:
  struct Probe {
    ir::Property property;
    std::size_t component = 0;
  };

  std::shared_ptr<const Columns> columns_;
  std::vector<Probe> probes_;
};

// Throws Refusal, with a suggestion, for a name that gives no column or could mean two things.
void require_watched(const ir::Program& program, const std::vector<std::string>& watched);

Column column_of(const std::string& name, const ir::Format& format, std::size_t component);

}  // namespace lusine::sweep
