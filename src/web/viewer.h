// What `lusine view` answers: the page of one program, rebuilt when its files change, and streams of its runs.
#pragma once

#include <chrono>
#include <filesystem>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "web/frames.h"
#include "web/http.h"
#include "web/subject.h"

namespace lusine::web {

class Viewer {
 public:
  // With `watch`, the source is read again whenever its file changes. Mistakes in the program are shown in the page;
  // a wrong override throws Refusal.
  Viewer(Subject subject, bool watch);

  // Safe to call from many threads. A request that has to wait ends a run that is stuck in `start` or in one step.
  Response answer(const Request& request);

  // Why the program does not compile, or nothing.
  const std::string& diagnostics() const { return diagnostics_; }

 private:
  // The build for the sizes that a query asks for or, if they are refused, the plain one.
  struct Resized {
    Query sizes;
    Build built;
    std::string refusal;
    std::unique_ptr<runtime::Simulation> trial;  // Settings are tried here, so that no run is disturbed.
  };
  struct Stream {
    std::string name;
    std::unique_ptr<runtime::Simulation> simulation;
    std::optional<FrameWriter> writer;
  };
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

  // The run that holds up other requests.
  struct Turn {
    runtime::Simulation* simulation = nullptr;
    std::chrono::steady_clock::time_point begun;
    bool interrupted = false;
  };
  struct Ending {
    Status status;
    bool cut_short = false;  // For being stuck.
  };

  Ending take_turn(runtime::Simulation& simulation, const std::function<void()>& work);
  void end_stuck_turn(const Request& waiting);
  Response route(const Request& request);
  void compile();
  void watch(const syntax::Sources& sources);
  void refresh();
  Resized& resized(const Query& query);
  Ending try_start(Resized& sized, const Request& request);
  std::string refusal_of(const Request& request);
  std::string endless_start(const Request& request);
  std::string page(const Query& query);
  Response advance(const Request& request);

  std::timed_mutex mutex_;
  std::mutex turn_mutex_;  // For `turn_`. While there is one, `stamps_` does not change.
  std::optional<Turn> turn_;
  Subject subject_;
  bool watching_;
  std::map<std::filesystem::path, Stamp> stamps_;
  std::string revision_;
  std::optional<Build> built_;
  std::string diagnostics_;
  std::optional<Resized> resized_;
  std::list<Stream> streams_;  // The one last used is first.
};

}  // namespace lusine::web
