#include "runtime/sensitivity.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <set>

#include "runtime/warnings.h"
#include "runtime/widgets.h"

namespace lusine::runtime {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

// Differences are taken over the first of these shares of a setting at which the run ends at the same step, and over
// twice that. They stand if the two agree to the second share, or differ by less than the third of the result.
constexpr std::array double_shares{1e-4, 1e-5, 1e-6};
constexpr std::array single_shares{3e-3, 1e-3, 3e-4};
constexpr double agreeing_share = 0.02;
constexpr double noise_share = 1e-3;

constexpr std::size_t most_names = 4;

using Variables = std::vector<double>;

std::string listed(std::vector<std::string> names) {
  const std::size_t others = names.size() - std::min(names.size(), most_names);
  names.resize(names.size() - others);
  return fmt::format("`{}`{}", fmt::join(names, "`, `"), others > 0 ? fmt::format(" and {} more", others) : "");
}

}  // namespace

class Sensitivity::Finder {
 public:
  Finder(Sensitivity& found, Simulation& simulation, const Options& options)
      : found_(found),
        simulation_(simulation),
        program_(simulation.program()),
        directions_(program_.derivatives.directions),
        options_(options),
        end_(simulation.engine().variables()) {
    options_.print = {};
    options_.profile = false;
  }

  void find() {
    for (const ir::Direction& direction : directions_)
      found_.slopes_.push_back(direction.by_differences ? differences(direction) : tangents(direction));
    const ir::Decision* const last = simulation_.stopped() && simulation_.steps() > 0 ? allow_for_end() : nullptr;
    found_.end_moves_ = last != nullptr;
    for (std::size_t i = 0; i < directions_.size(); ++i) warn_of_unknowns(i);
    for (const ir::Decision& decision : program_.derivatives.decisions) {
      if (decision.has_switched(end_, &decision == last ? 1 : 0) ||
          (last == nullptr && decision.ends && simulation_.stopped() && decision.margin == ir::VariableId::none))
        doubt(decision);
    }
  }

 private:
  // The same run from its start.
  Simulation& twin() {
    if (!twin_) twin_.emplace(simulation_.shared_program(), options_);
    twin_->restart();
    for (const ir::Quantity& setting : program_.interface.quantities) {
      if (setting.setting && !setting.structural) twin_->set(setting, simulation_.read(setting));
    }
    return *twin_;
  }

  Variables tangents(const ir::Direction& direction) const {
    Variables slopes(end_.size());
    for (const auto& [result, tangent] : direction.tangents)
      slopes[ir::at(result)] = std::isfinite(end_[ir::at(tangent)]) ? end_[ir::at(tangent)] : unknown;
    return slopes;
  }

  // None if that run fails, or ends at another step.
  std::optional<Variables> run_with(const ir::Direction& direction, double change) {
    Simulation& other = twin();
    const ir::Quantity& setting = other.setting(direction.setting);
    std::vector<double> values = other.read(setting);
    values[std::ranges::find(setting.variables, direction.variable) - setting.variables.begin()] +=
        change * setting.format.scale;
    try {
      other.set(setting, values);
      other.step(simulation_.steps());
      if (other.steps() != simulation_.steps() || other.stopped() != simulation_.stopped()) return std::nullopt;
      return other.engine().variables();
    } catch (const Interrupted&) {
      throw;
    } catch (const std::runtime_error&) {
      return std::nullopt;
    }
  }

  // One-sided where the setting is at the end of what the program accepts.
  std::optional<Variables> difference(const ir::Direction& direction, double change) {
    const std::optional<Variables> above = run_with(direction, change);
    const std::optional<Variables> below = run_with(direction, -change);
    if (!above && !below) return std::nullopt;
    const Variables& high = above ? *above : end_;
    const Variables& low = below ? *below : end_;
    const std::size_t own = ir::at(direction.variable);
    Variables slopes(end_.size());
    for (const auto& [result, tangent] : direction.tangents)
      slopes[ir::at(result)] = (high[ir::at(result)] - low[ir::at(result)]) / (high[own] - low[own]);
    return slopes;
  }

  Variables differences(const ir::Direction& direction) {
    const double value = std::abs(end_[ir::at(direction.variable)]);
    const double size = value > 0 ? value : 1;
    for (const double share : program_.precision == ir::Precision::single ? single_shares : double_shares) {
      std::optional<Variables> near = difference(direction, share * size);
      const std::optional<Variables> far = near ? difference(direction, 2 * share * size) : std::nullopt;
      if (!far) continue;
      for (std::size_t i = 0; i < end_.size(); ++i) {
        const double leeway = agreeing_share * std::abs((*near)[i]) + noise_share * std::abs(end_[i]) / size;
        if (!(std::abs((*near)[i] - (*far)[i]) <= leeway)) (*near)[i] = unknown;
      }
      return std::move(*near);
    }
    Variables slopes(end_.size());
    for (const auto& [result, tangent] : direction.tangents) slopes[ir::at(result)] = unknown;
    return slopes;
  }

  // A change in a setting moves the end by so many steps as undo its change in the margin of the comparison that ended
  // the run. What a step more would do to each result is seen by making that comparison wait for one. Gives it.
  const ir::Decision* allow_for_end() {
    for (const ir::Decision& decision : program_.derivatives.decisions) {
      if (decision.margin == ir::VariableId::none || end_[ir::at(decision.switches)] < 0) continue;
      const std::optional<Variables> later = end_later(decision);
      if (!later) continue;
      const std::size_t margin = ir::at(decision.margin);
      for (Variables& slopes : found_.slopes_) {
        if (slopes[margin] == 0) continue;
        const double steps = -slopes[margin] / ((*later)[margin] - end_[margin]);
        for (std::size_t i = 0; i < slopes.size(); ++i) {
          if ((*later)[i] != end_[i]) slopes[i] += std::isfinite(steps) ? steps * ((*later)[i] - end_[i]) : unknown;
        }
      }
      return &decision;
    }
    return nullptr;
  }

  // None if the run would have ended without the decision.
  std::optional<Variables> end_later(const ir::Decision& decision) {
    Simulation& other = twin();
    other.step(simulation_.steps() - 1);
    const std::size_t switches = ir::at(decision.switches);
    if (other.engine().variables()[switches] == end_[switches]) return std::nullopt;
    for (const double reversed : {1, 0}) {
      if (other.stopped()) return std::nullopt;
      other.engine().set(decision.reversed, reversed);
      other.step(1);
    }
    return other.engine().variables();
  }

  std::vector<std::string> names_of(const std::function<bool(ir::VariableId)>& is_meant) const {
    std::vector<std::string> names;
    for (const ir::Quantity& quantity : program_.interface.quantities) {
      if (!ir::hidden(quantity) && quantity.format.kind == ir::Kind::real &&
          std::ranges::any_of(quantity.variables, is_meant))
        names.push_back(quantity.name);
    }
    return names;
  }

  void warn_of_unknowns(std::size_t direction) {
    const auto names = names_of([&](ir::VariableId id) { return std::isnan(found_.slopes_[direction][ir::at(id)]); });
    if (names.empty()) return;
    add_warning(found_.warnings_,
                fmt::format("there is no derivative of {} by `{}`", listed(names), directions_[direction].setting),
                directions_[direction].by_differences
                    ? "runs with slightly different settings do not agree on one: the motion jumps or is chaotic"
                    : "it is infinite, as that of a square root is at zero, or has overflowed, as in a chaotic motion");
  }

  void doubt(const ir::Decision& decision) {
    std::set<ir::VariableId> reached(decision.results.begin(), decision.results.end());
    for (std::size_t i = 0; i < directions_.size(); ++i) {
      if ((decision.directions >> i & 1) == 0) continue;
      const ir::Direction& direction = directions_[i];
      const auto only_jumps = [&](ir::VariableId id) {
        return reached.contains(id) && !direction.tangents.contains(id);
      };
      for (const ir::VariableId result : reached) {
        if (only_jumps(result)) found_.slopes_[i][ir::at(result)] = unknown;
      }
      const std::string help = "make the change gradual, or find its moment with `lusine.integrator.crossing`";
      if (const auto names = names_of(only_jumps); !names.empty()) {
        add_warning(found_.warnings_,
                    fmt::format("there is no derivative of {} by `{}`, which acts only by switching this",
                                listed(names), direction.setting),
                    help, decision.place);
      }
      const auto names = names_of([&](ir::VariableId id) { return reached.contains(id) && !only_jumps(id); });
      if (names.empty() && !(decision.ends && simulation_.stopped())) continue;
      add_warning(
          found_.warnings_,
          fmt::format(
              "`{}` also decides when or where this switches. If that makes a jump, the derivatives{} leave it out",
              direction.setting, names.empty() ? "" : " of " + listed(names)),
          help, decision.place);
    }
  }

  Sensitivity& found_;
  Simulation& simulation_;
  const ir::Program& program_;
  const std::vector<ir::Direction>& directions_;
  Options options_;
  Variables end_;
  std::optional<Simulation> twin_;
};

Sensitivity::Sensitivity(Simulation& simulation, const Options& options, Uncertainties given)
    : program_(&simulation.program()), given_(std::move(given)) {
  for (const ir::Direction& direction : program_->derivatives.directions) {
    if (settings_.empty() || settings_.back()->name != direction.setting)
      settings_.push_back(&simulation.setting(direction.setting));
  }
  Finder(*this, simulation, options).find();
}

std::vector<double> Sensitivity::of(const ir::Quantity& result, const ir::Quantity& setting) const {
  const std::vector<ir::Direction>& directions = program_->derivatives.directions;
  std::vector<double> slopes;
  for (const ir::VariableId variable : result.variables) {
    for (std::size_t i = 0; i < directions.size(); ++i) {
      if (directions[i].setting == setting.name)
        slopes.push_back(slopes_[i][ir::at(variable)] * result.format.scale / setting.format.scale);
    }
  }
  return slopes;
}

bool Sensitivity::by_differences(const ir::Quantity& setting) const {
  return std::ranges::any_of(program_->derivatives.directions, [&](const ir::Direction& direction) {
    return direction.by_differences && direction.setting == setting.name;
  });
}

std::vector<double> Sensitivity::uncertainty_of(const ir::Quantity& result) const {
  std::vector<double> all(result.variables.size());
  for (const ir::Quantity* setting : settings_) {
    const auto errors = given_.find(setting->name);
    if (errors == given_.end()) continue;
    const std::vector<double> slopes = of(result, *setting);
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      const double error = errors->second[i % errors->second.size()];
      double& sum = all[i / errors->second.size()];
      if (error != 0) sum = std::hypot(sum, slopes[i] * error);
    }
  }
  return all;
}

}  // namespace lusine::runtime
