// A pool of threads.
#pragma once

#include <functional>
#include <memory>

namespace lusine::cpu {

class Threads {
 public:
  explicit Threads(int count);
  ~Threads();

  int count() const { return count_; }

  // Runs `work` on this thread. Calls to `for_each` are cheaper from inside it.
  void enter(const std::function<void()>& work);
  // Runs `task` for each index below `tasks`, in any order and on any of the threads.
  void for_each(int tasks, const std::function<void(int)>& task);

 private:
  struct Pool;

  int count_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace lusine::cpu
