#include "cpu/threads.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <optional>

#include "cpu/cpu.h"

namespace lusine::cpu {

int default_threads() { return tbb::this_task_arena::max_concurrency(); }

struct Threads::Pool {
  explicit Pool(int count) : arena(count) {
    // Unless it is told to, oneTBB starts no more threads than there are cores.
    if (count > default_threads()) allowance.emplace(tbb::global_control::max_allowed_parallelism, count);
  }

  std::optional<tbb::global_control> allowance;
  tbb::task_arena arena;
};

Threads::Threads(int count) : count_(count > 0 ? count : default_threads()) {
  if (count_ > 1) pool_ = std::make_unique<Pool>(count_);
}

Threads::~Threads() = default;

void Threads::enter(const std::function<void()>& work) {
  if (pool_) return pool_->arena.execute(work);
  work();
}

void Threads::for_each(int tasks, const std::function<void(int)>& task) {
  if (pool_ && tasks > 1) return pool_->arena.execute([&] { tbb::parallel_for(0, tasks, task); });
  for (int i = 0; i < tasks; ++i) task(i);
}

}  // namespace lusine::cpu
