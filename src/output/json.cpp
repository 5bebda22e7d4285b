#include "output/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "driver/compile.h"
#include "runtime/profile.h"
#include "runtime/warnings.h"
#include "runtime/widgets.h"

namespace lusine::output {
namespace {

// It writes a number that is not finite as null.
using Json = nlohmann::ordered_json;

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json component_json(const ir::Program& program, ir::Format format, double value) {
  switch (format.kind) {
    case ir::Kind::boolean: return value != 0;
    case ir::Kind::integer:
    case ir::Kind::unsigned_integer: return static_cast<std::int64_t>(value);
    case ir::Kind::real: return value;
    case ir::Kind::enumeration:
    case ir::Kind::text: break;
  }
  format.shape.clear();
  return runtime::show(program, format, {&value, 1});
}

Json value_json(const ir::Program& program, const ir::Format& format, std::span<const double> values,
                std::size_t axis = 0) {
  if (axis == format.shape.size()) return component_json(program, format, values[0]);
  const std::size_t stride = values.size() / format.shape[axis];
  Json list = Json::array();
  for (std::size_t first = 0; first < values.size(); first += stride) {
    list.push_back(value_json(program, format, values.subspan(first, stride), axis + 1));
  }
  return list;
}

Json checks_json(std::span<const runtime::Check> checks) {
  Json list = Json::array();
  for (const runtime::Check& check : checks) {
    list.push_back({{"label", check.label},
                    {"measured", check.measured},
                    {"expected", check.expected},
                    {"error", check.error()},
                    {"tolerance", check.tolerance},
                    {"unit", runtime::si_unit_name(check.unit)},
                    {"pass", check.pass}});
  }
  return list;
}

Json set_json(std::span<const check::Override> overrides) {
  Json set = Json::object();
  for (const check::Override& one : overrides) set[one.name] = one.text;
  return set;
}

Json set_json(const runtime::Trial& trial) {
  try {
    return set_json(driver::parse_overrides(trial.set));
  } catch (const Refusal&) {
    return Json::object();  // The trial's failure quotes it.
  }
}

Json trial_json(const runtime::Trial& trial) {
  Json json = {{"set", set_json(trial)},
               {"pass", trial.pass()},
               {"steps", trial.steps},
               {"seconds", {{"run", trial.seconds}}},
               {"checks", checks_json(trial.checks)}};
  if (!trial.failure.empty()) json["failure"] = trial.failure;
  return json;
}

Json lines_json(std::span<const runtime::LineTime> lines) {
  Json list = Json::array();
  for (const runtime::LineTime& line : lines) {
    list.push_back({{"file", line.file}, {"line", line.line}, {"seconds", line.seconds}});
    if (!line.library.empty()) list.back()["library"] = lines_json(line.library);
  }
  return list;
}

Json profile_json(const runtime::Profile& profile) {
  return {{"seconds", profile.seconds}, {"overhead", profile.overhead}, {"lines", lines_json(profile.lines)}};
}

Json message_json(const syntax::Sources& sources, syntax::Place place, const std::string& message) {
  if (place.file < 0) return {{"message", message}};
  const syntax::Position begin = syntax::position(sources, place);
  const syntax::Position end = syntax::position(sources, {place.file, place.end, place.end});
  return {{"message", message},   {"file", sources[place.file].name}, {"line", begin.line}, {"column", begin.column},
          {"end_line", end.line}, {"end_column", end.column}};
}

Json diagnostics_list(const syntax::Sources& sources, std::span<const syntax::Diagnostic> diagnostics) {
  Json list = Json::array();
  for (const syntax::Diagnostic& diagnostic : diagnostics) {
    Json json = message_json(sources, diagnostic.place, diagnostic.message);
    json["severity"] = name(diagnostic.severity);
    if (!diagnostic.help.empty()) json["help"] = diagnostic.help;
    for (const syntax::Note& note : diagnostic.notes) {
      json["notes"].push_back(message_json(sources, note.place, note.message));
    }
    list.push_back(json);
  }
  return list;
}

const char* method_name(bool by_differences) { return by_differences ? "central differences" : "exact"; }

void add_derivatives(Json& json, const ir::Program& program, const runtime::Sensitivity& sensitivity) {
  for (const ir::Quantity& result : program.interface.quantities) {
    if (ir::hidden(result) || result.format.kind != ir::Kind::real) continue;
    for (const ir::Quantity* setting : sensitivity.settings()) {
      ir::Format format = result.format;
      format.shape.insert(format.shape.end(), setting->format.shape.begin(), setting->format.shape.end());
      json["derivatives"][result.name][setting->name] = value_json(program, format, sensitivity.of(result, *setting));
    }
    if (sensitivity.has_uncertainties())
      json["uncertainties"][result.name] = value_json(program, result.format, sensitivity.uncertainty_of(result));
  }
  for (const ir::Quantity* setting : sensitivity.settings())
    json["derivative_methods"][setting->name] = method_name(sensitivity.by_differences(*setting));
}

}  // namespace

std::string run_json(runtime::Simulation& simulation, const runtime::Run& run,
                     std::span<const check::Override> overrides, const runtime::Sensitivity* sensitivity) {
  const ir::Program& program = simulation.program();
  Json values = Json::object();
  Json units = Json::object();
  for (const ir::Quantity& quantity : program.interface.quantities) {
    if (ir::hidden(quantity)) continue;
    values[quantity.name] = value_json(program, quantity.format, simulation.read(quantity));
    if (const std::string unit = runtime::si_unit_name(quantity.format.unit); !unit.empty())
      units[quantity.name] = unit;
  }
  std::vector<syntax::Diagnostic> doubts = runtime::read_warnings(simulation);
  if (sensitivity != nullptr)
    doubts.insert(doubts.end(), sensitivity->warnings().begin(), sensitivity->warnings().end());
  const Json warnings = program.sources ? diagnostics_list(*program.sources, doubts) : Json::array();
  Json json = {{"program", program.interface.name},
               {"file", program.sources ? program.sources->front().name : ""},
               {"set", set_json(overrides)},
               {"backend", runtime::name(simulation.backend())},
               {"device", simulation.device()},
               {"precision", runtime::name(program.precision)},
               {"threads", simulation.threads()},
               {"steps", simulation.steps()},
               {"interrupted", run.interrupted},
               {"values", values},
               {"units", units},
               {"checks", checks_json(runtime::read_checks(simulation))},
               {"warnings", warnings},
               {"seconds", {{"compile", simulation.compile_seconds()}, {"run", run.seconds}}}};
  if (sensitivity != nullptr) add_derivatives(json, program, *sensitivity);
  if (const auto spent = simulation.profile())
    json["profile"] = profile_json(runtime::profile_by_line(program, *spent));
  return dump(json);
}

std::string fit_json(runtime::Simulation& simulation, const fit::Result& result,
                     std::span<const check::Override> overrides, double seconds) {
  const ir::Program& program = simulation.program();
  Json fitted = Json::object();
  Json correlation = Json::object();
  for (std::size_t i = 0; i < result.fitted.size(); ++i) {
    const fit::Fitted& one = result.fitted[i];
    fitted[one.number.name] = {{"value", one.value},
                               {"error", one.error},
                               {"unit", runtime::si_unit_name(one.number.format.unit)},
                               {"at_bound", one.at_bound}};
    for (std::size_t j = 0; j < result.fitted.size(); ++j)
      correlation[one.number.name][result.fitted[j].number.name] = result.correlation[i][j];
  }
  return dump({{"program", program.interface.name},
               {"file", program.sources->front().name},
               {"set", set_json(overrides)},
               {"ok", result.failures.empty()},
               {"failures", result.failures},
               {"fitted", fitted},
               {"correlation", correlation},
               {"chi_square", result.chi_square},
               {"degrees_of_freedom", result.degrees_of_freedom},
               {"errors_given", result.errors_given},
               {"derivative_method", method_name(result.by_differences)},
               {"runs", result.runs},
               {"warnings", diagnostics_list(*program.sources, result.warnings)},
               {"seconds", {{"compile", simulation.compile_seconds()}, {"run", seconds}}}});
}

std::string proofs_json(std::span<const runtime::Proof> proofs) {
  Json list = Json::array();
  for (const runtime::Proof& proof : proofs) {
    Json trials = Json::array();
    for (const runtime::Trial& trial : proof.trials) trials.push_back(trial_json(trial));
    list.push_back({{"name", proof.name}, {"file", proof.source.path}, {"pass", proof.pass()}, {"trials", trials}});
  }
  return dump({{"pass", std::ranges::all_of(proofs, &runtime::Proof::pass)}, {"proofs", list}});
}

std::string diagnostics_json(const syntax::Sources& sources, std::span<const syntax::Diagnostic> diagnostics) {
  const bool sound = std::ranges::count(diagnostics, syntax::Severity::error, &syntax::Diagnostic::severity) == 0;
  return dump({{"ok", sound}, {"diagnostics", diagnostics_list(sources, diagnostics)}});
}

}  // namespace lusine::output
