// Guesses the path that the device will take through a stage's nodes. A wrong guess costs time and nothing else: a node
// does nothing out of its turn, and the next batch starts wherever the device has got to.
#pragma once

#include <vector>

#include "gpu/plan.h"

namespace lusine::gpu {

class Forecast {
 public:
  Forecast(const Stage& stage, Word remaining_word);

  // The nodes for one batch, from the node whose turn it is.
  std::vector<Word> path(const std::vector<Word>& state) const;

  // Takes from the state, and clears there, the turns that loops took in the last batch.
  void learn(std::vector<Word>& state);

 private:
  const Stage& stage_;
  Word remaining_word_;
  std::vector<Word> seen_;
  std::vector<Word> expected_;
};

}  // namespace lusine::gpu
