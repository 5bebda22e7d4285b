#include "sweep/json.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace lusine::sweep {
namespace {

// It writes a number that is not finite as null.
using Answer = nlohmann::ordered_json;

std::string dump(const Answer& json, int indent) {
  return json.dump(indent, ' ', false, Answer::error_handler_t::replace);
}

template <typename Value>
Answer or_null(const std::optional<Value>& value) {
  return value ? Answer(*value) : Answer();
}

Answer fixed_json(const Job& job) {
  Answer set = Answer::object();
  for (const check::Override& one : job.compiler.overrides) set[one.name] = one.text;
  return set;
}

Answer swept_json(const Job& job, std::size_t run) {
  Answer set = Answer::object();
  for (const Swept& setting : job.swept) set[setting.name] = setting.text(run);
  return set;
}

// In the form of `run`'s, without places.
Answer warnings_json(const std::vector<Warning>& warnings) {
  Answer list = Answer::array();
  for (const Warning& warning : warnings) {
    list.push_back({{"message", warning.message}, {"severity", "warning"}});
    if (!warning.help.empty()) list.back()["help"] = warning.help;
  }
  return list;
}

Answer row_json(const Table& table, const Row& row) {
  Answer values = Answer::object();
  const std::vector<Cell> cells = table.cells(row);
  for (std::size_t at = 0; at < cells.size(); ++at) {
    const auto add = [&]<typename Value>(const Value& value) {
      if constexpr (!std::is_same_v<Value, std::monostate>) values[table.columns()[at].name] = value;
    };
    std::visit(add, cells[at]);
  }
  Answer json = {{"set", swept_json(table.job(), row.run)}, {"status", name(status_of(row))}, {"steps", row.steps}};
  json["values"] = std::move(values);
  json["failed_checks"] = row.failed_checks;
  json["warnings"] = warnings_json(row.warnings);
  if (!row.failure.empty()) json["failure"] = row.failure;
  return json;
}

}  // namespace

void print_json(std::FILE* stream, const Table& table, const Effort& effort) {
  const Job& job = table.job();
  Answer units = Answer::object();
  for (const Column& column : table.columns()) {
    if (!column.si.empty()) units[column.name] = column.si;
  }
  double stepping = 0;
  for (const Row& row : table.rows()) stepping += row.seconds;
  const std::string head = dump({{"file", job.source.path},
                                 {"set", fixed_json(job)},
                                 {"runs", job.runs()},
                                 {"resumed", effort.resumed},
                                 {"interrupted", table.rows().size() < job.runs()},
                                 {"compilations", or_null(effort.compilations)},
                                 {"seconds", {{"total", effort.seconds}, {"run", stepping}}},
                                 {"units", units}},
                                2);
  fmt::print(stream, "{},\n  \"rows\": [", head.substr(0, head.rfind('\n')));
  for (const Row& row : table.rows())
    fmt::print(stream, "{}\n    {}", &row == table.rows().data() ? "" : ",", dump(row_json(table, row), -1));
  fmt::print(stream, "\n  ]\n}}\n");
}

void print_json(std::FILE* stream, const Study& study, const Findings& findings) {
  Answer levels = Answer::array();
  for (const Level& level : findings.levels) {
    Answer json = {{"set", swept_json(study.job, levels.size())},
                   {"steps", level.steps},
                   {"time", or_null(level.time)},
                   {"value", or_null(level.value)},
                   {"change", or_null(level.change)},
                   {"order", or_null(level.order)},
                   {"used", level.used}};
    json["warnings"] = warnings_json(level.warnings);
    if (!level.failure.empty()) json["failure"] = level.failure;
    levels.push_back(std::move(json));
  }
  const auto of_limit = [&](double Limit::* field) {
    return findings.limit ? Answer(*findings.limit.*field) : Answer();
  };
  fmt::print(stream, "{}\n",
             dump({{"file", study.job.source.path},
                   {"set", fixed_json(study.job)},
                   {"watch", study.watched.name},
                   {"unit", study.watched.si},
                   {"compared", findings.compared},
                   {"verdict", name(findings.verdict)},
                   {"explanation", findings.explanation},
                   {"order", of_limit(&Limit::order)},
                   {"extrapolated", of_limit(&Limit::value)},
                   {"error", of_limit(&Limit::error)},
                   {"levels", levels}},
                  2));
}

}  // namespace lusine::sweep
