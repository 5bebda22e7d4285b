// Doing a job's runs in this process, with one compiled program for all that have the same structure.
#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "sweep/job.h"

namespace lusine::sweep {

// What the runners of one job share: compiled programs, and the machine's memory.
class Workshop {
 public:
  Workshop(const Job& job, std::size_t runners);

  std::size_t compilations() const { return compilations_; }
  // Ends the runs that are under way, even within a step. Any thread may call it.
  void abandon();

 private:
  friend class Runner;
  struct Build;
  struct Shelf;

  std::shared_ptr<Shelf> shelf_for(std::size_t run);
  // Waits until the others' simulations leave room.
  void claim(std::uint64_t bytes);
  void release(std::uint64_t bytes);

  const Job& job_;
  std::size_t most_shelves_;
  std::uint64_t memory_;

  std::mutex mutex_;
  std::condition_variable released_;
  std::deque<std::shared_ptr<Shelf>> shelves_;
  std::vector<runtime::Simulation*> simulations_;  // The runners' own.
  std::uint64_t claimed_ = 0;
  std::size_t compilations_ = 0;
};

// For one thread.
class Runner {
 public:
  Runner(Workshop& workshop, int threads) : workshop_(workshop), job_(workshop.job_), threads_(threads) {}
  ~Runner() { drop(); }
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  // Nothing if `go_on` cut it short, or if it was abandoned.
  std::optional<Row> perform(std::size_t run, const std::function<bool()>& go_on);

 private:
  void prepare(std::size_t run);
  void load(std::size_t run);
  void drop();
  bool fill(Row& row, const std::function<bool()>& go_on);

  Workshop& workshop_;
  const Job& job_;
  int threads_;
  std::shared_ptr<const Workshop::Build> build_;
  std::unique_ptr<runtime::Simulation> simulation_;
  std::uint64_t claimed_ = 0;
};

struct Cores {
  int threads = 0;           // In all. 0 for every core that the process may use.
  bool side_by_side = true;  // Whether they are shared between runs, or all given to each in turn.
};

// Returns how many times the program was compiled.
std::size_t run_here(const Job& job, std::span<const std::size_t> runs, Cores cores, const Receiver& receiver);

}  // namespace lusine::sweep
