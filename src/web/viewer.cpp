#include "web/viewer.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/errors.h"
#include "driver/compile.h"
#include "runtime/run.h"
#include "web/html.h"
#include "web/shown.h"

namespace lusine::web {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::size_t most_streams = 4;
constexpr std::int64_t most_steps = 1'000'000'000;
// A request returns after this long with the steps that it has taken, so that others get their turn.
constexpr std::chrono::milliseconds longest_turn{500};
// A turn that lasts this long makes way for a saved file, a new page or a reset. One that lasts the second is taken for
// endless.
constexpr std::chrono::seconds overdue_turn{2};
constexpr std::chrono::seconds endless_turn{60};
constexpr std::chrono::milliseconds waiting_period{100};
constexpr int conflict = 409;

std::pair<fs::file_time_type, std::uintmax_t> stamp_of(const fs::path& path) {
  std::error_code missing;
  return {fs::last_write_time(path, missing), fs::file_size(path, missing)};
}

using Settings = std::map<std::string, std::vector<double>>;

struct Advance {
  std::string run;
  std::string revision;
  bool restart = false;
  std::int64_t steps = 0;
  Settings settings;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Advance, run, revision, restart, steps, settings)

// A native module's refusals are not among the faults.
bool may_refuse(const ir::Program& program) {
  return !program.natives.empty() || std::ranges::any_of(program.faults, &ir::Fault::refusal);
}

bool may_never_start(const ir::Program& program) {
  bool found = false;
  for (const ir::Block* block : {&program.start, &program.measure}) {
    ir::walk(*block, [&](const ir::Instruction& instruction) { found |= instruction.op == ir::Op::while_; });
  }
  return found;
}

void set_all(runtime::Simulation& simulation, const Settings& settings) {
  for (const auto& [name, values] : settings) simulation.set(simulation.quantity(name), values);
}

}  // namespace

Viewer::Viewer(Subject subject, bool watch)
    : subject_(std::move(subject)), watching_(watch && !subject_.source.embedded) {
  if (watching_) stamps_[subject_.source.path] = stamp_of(subject_.source.path);
  compile();
}

void Viewer::compile() {
  revision_ = std::to_string(std::chrono::system_clock::now().time_since_epoch().count());
  built_.reset();
  resized_.reset();
  diagnostics_.clear();
  try {
    built_ = build(subject_);
    watch(*built_->program->sources);
    for (const auto& [name, path] : picture_paths(subject_.source, *built_->program)) {
      if (watching_) stamps_.try_emplace(path, stamp_of(path));
    }
  } catch (const syntax::ProgramRefusal& refusal) {
    diagnostics_ = refusal.what();
    watch(refusal.sources);
  } catch (const driver::InputRefusal& refusal) {
    diagnostics_ = refusal.what();
    watch(refusal.sources);
  }
}

void Viewer::watch(const syntax::Sources& sources) {
  for (const syntax::Source& source : sources) {
    if (watching_ && !source.library) stamps_.try_emplace(source.name, stamp_of(source.name));
  }
}

void Viewer::refresh() {
  bool changed = false;
  for (auto& [path, stamp] : stamps_) {
    const Stamp now = stamp_of(path);
    changed |= now != stamp;
    stamp = now;
  }
  if (!changed) return;
  try {
    subject_.source = driver::load_source(subject_.source.path);
    compile();
  } catch (const Refusal& refusal) {
    built_.reset();
    diagnostics_ = refusal.what();
    revision_ += '!';
  }
}

// A URL may give only the settings that the code is built for, and only texts that the program already holds. So it
// cannot name a file of its own choosing.
Viewer::Resized& Viewer::resized(const Query& query) {
  const ir::Program& program = *built_->program;
  Query sizes;
  std::string refusal;
  for (const ir::Quantity& quantity : program.interface.quantities) {
    const auto given = query.find(url_key(quantity));
    if (!quantity.structural || given == query.end()) continue;
    sizes[quantity.name] = given->second;
    if (quantity.format.kind == ir::Kind::text && std::ranges::count(program.texts, given->second) == 0) {
      refusal = fmt::format("`{}` is not in the program or its tables. Any other text must be given with --set.",
                            given->second);
    }
  }
  if (resized_ && resized_->sizes == sizes) return *resized_;
  resized_ = {sizes, *built_, refusal};
  if (sizes.empty() || !refusal.empty()) return *resized_;
  Subject subject = subject_;
  std::vector<check::Override>& overrides = subject.options.compiler.overrides;
  for (const auto& [name, text] : sizes) {
    std::erase_if(overrides,
                  [&key = name](const check::Override& old) { return ("." + key).ends_with("." + old.name); });
    overrides.push_back({name, text});
  }
  try {
    resized_->built = build(subject);
  } catch (const Refusal& wrong) {
    resized_->refusal = wrong.what();
  }
  return *resized_;
}

Viewer::Ending Viewer::take_turn(runtime::Simulation& simulation, const std::function<void()>& work) {
  const auto announce = [&](std::optional<Turn> next) {
    const std::scoped_lock lock(turn_mutex_);
    simulation.withdraw_interrupt();
    return std::exchange(turn_, next);
  };
  announce(Turn{&simulation, Clock::now()});
  try {
    Status status = attempt(simulation, work);
    const bool interrupted = announce(std::nullopt).value().interrupted;
    const bool cut_short = interrupted && status.state == State::failed;
    return {std::move(status), cut_short};
  } catch (...) {
    announce(std::nullopt);
    throw;
  }
}

void Viewer::end_stuck_turn(const Request& waiting) {
  const std::scoped_lock lock(turn_mutex_);
  if (!turn_) return;
  const Clock::duration taken = Clock::now() - turn_->begun;
  if (taken < overdue_turn) return;
  const bool saved = std::ranges::any_of(stamps_, [](const auto& file) { return stamp_of(file.first) != file.second; });
  if (!saved && waiting.path != "/" && waiting.path != "/interrupt" && taken < endless_turn) return;
  turn_->interrupted = true;
  turn_->simulation->interrupt();
}

Viewer::Ending Viewer::try_start(Resized& sized, const Request& request) {
  const auto settings = nlohmann::json::parse(request.body).get<Settings>();
  if (!sized.trial) sized.trial = simulate(subject_, sized.built);
  sized.trial->restart();
  return take_turn(*sized.trial, [&] { set_all(*sized.trial, settings); });
}

// Why the program would not build, or would not start, with the request's settings.
std::string Viewer::refusal_of(const Request& request) {
  if (!built_) return diagnostics_;
  Resized& sized = resized(request.query);
  if (!sized.refusal.empty() || !may_refuse(*sized.built.program)) {
    return sized.refusal;
  }
  return try_start(sized, request).status.message;
}

// A GPU cannot be called back from a loop, so a page has the CPU go first. Says where it was stuck, if it was.
std::string Viewer::endless_start(const Request& request) {
  if (!built_) return "";
  Resized& sized = resized(request.query);
  if (!may_never_start(*sized.built.program)) return "";
  const Ending ending = try_start(sized, request);
  return ending.cut_short ? ending.status.message : "";
}

std::string Viewer::page(const Query& query) {
  Manifest manifest{
      .source = &subject_.source, .revision = revision_, .speed = subject_.speed, .diagnostics = diagnostics_};
  if (built_) {
    manifest.built = &resized(query).built;
    manifest.diagnostics = resized(query).refusal;
  }
  manifest.title = title_of(subject_.source, manifest.built);
  try {
    return html(manifest);
  } catch (const Refusal& refusal) {
    return html({.title = manifest.title, .revision = revision_, .diagnostics = refusal.what()});
  }
}

Response Viewer::advance(const Request& request) {
  const auto asked = nlohmann::json::parse(request.body).get<Advance>();
  auto stream = std::ranges::find(streams_, asked.run, &Stream::name);
  if (stream == streams_.end()) {
    if (!asked.restart)
      return {conflict, "This run made way for those of other open pages. Press Reset to start again."};
    if (!built_ || asked.revision != revision_) return {conflict, "The program has changed. Reload the page."};
    if (streams_.size() == most_streams) streams_.pop_back();
    stream = streams_.insert(streams_.end(), {asked.run, simulate(subject_, resized(request.query).built)});
  }
  streams_.splice(streams_.begin(), streams_, stream);

  runtime::Simulation& simulation = *stream->simulation;
  if (asked.restart) {
    simulation.restart();
    stream->writer.emplace(simulation.program(), false);
  }
  set_all(simulation, asked.settings);
  const Clock::time_point end = Clock::now() + longest_turn;
  const std::int64_t last = simulation.steps() + std::clamp<std::int64_t>(asked.steps, 0, most_steps);
  const Status status =
      take_turn(simulation, [&] { runtime::run(simulation, last, [&] { return Clock::now() < end; }); }).status;
  return {.body = stream->writer->write(simulation, status), .type = "application/octet-stream"};
}

Response Viewer::route(const Request& request) {
  const std::string route = request.method + " " + request.path;
  if (route == "POST /advance") return advance(request);
  refresh();
  if (route == "GET /") return {.body = page(request.query), .type = "text/html; charset=utf-8"};
  if (route == "GET /revision") return {.body = revision_};
  // It has done its work by waiting.
  if (route == "POST /interrupt") return {};
  if (route == "POST /check") return {.body = refusal_of(request)};
  if (route == "POST /start") return {.body = endless_start(request)};
  return {404, "There is nothing here but the program's page.\n"};
}

Response Viewer::answer(const Request& request) {
  std::unique_lock lock(mutex_, std::defer_lock);
  while (!lock.try_lock_for(waiting_period)) end_stuck_turn(request);
  try {
    return route(request);
  } catch (const nlohmann::json::exception&) {
    return {400, "The request cannot be read.\n"};
  } catch (const Refusal& refusal) {
    return {400, refusal.what()};
  } catch (const std::exception& failure) {
    return {500, failure.what()};
  }
}

}  // namespace lusine::web
