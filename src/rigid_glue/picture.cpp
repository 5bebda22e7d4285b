#include "rigid_glue/picture.h"

#include <algorithm>
#include <utility>

#include "rigid/geometry/facets.h"
#include "rigid_glue/capacity.h"

namespace lusine::rigid_glue {
namespace {

constexpr std::string_view picture = "world.picture";

// The triangles of a round shape: the more bodies there are, the smaller each is seen, and the fewer it gets.
int facet_budget(std::size_t bodies) { return static_cast<int>(std::clamp<std::size_t>(100'000 / bodies, 64, 400)); }

}  // namespace

template <int D>
Picture<D>::Picture(const native::Call& call, std::size_t bodies)
    : table_(call, picture), vertex_(call, picture, "vertex"), owner_(call, picture, "owner"), runs_(bodies) {
  find_runs();
}

template <int D>
void Picture<D>::find_runs() {
  std::ranges::fill(runs_, Run{});
  unowned_ = 0;
  const std::int32_t* const owner = owner_.wholes();
  for (int row = 0, rows = table_.rows(); row < rows; ++row) {
    if (owner[row] < 0 || owner[row] >= std::ssize(runs_)) {
      ++unowned_;
    } else {
      Run& run = runs_[owner[row]];
      run = {run.end == 0 ? row : run.first, row + 1};
    }
  }
}

template <int D>
void Picture<D>::close_gaps() {
  const auto vertex = vertex_.reals<D>();
  std::int32_t* const owner = owner_.wholes();
  int kept = 0;
  for (int row = 0, rows = table_.rows(); row < rows; ++row) {
    if (owner[row] == rigid::no_body) continue;
    vertex.set(kept, vertex.get(row));
    owner[kept++] = owner[row];
  }
  table_.set_rows(kept);
  find_runs();
}

template <int D>
void Picture<D>::draw(const rigid::World<D>& world, int body) {
  const int budget = facet_budget(world.body_count());
  std::vector<rigid::Vector<D>> points;
  for (const rigid::Shape<D>& shape : world.shapes_of(body)) {
    for (const rigid::Vector<D>& point : rigid::facets(*shape.geometry, budget)) points.push_back(shape.pose * point);
  }
  if (std::cmp_greater(table_.rows() + points.size(), table_.capacity())) close_gaps();
  require_capacity(table_.capacity() / 3, (table_.rows() + points.size()) / 3, "triangles");
  const Run run{table_.rows(), table_.rows() + static_cast<int>(points.size())};
  table_.set_rows(run.end);
  const auto vertex = vertex_.reals<D>();
  for (int row = run.first; row < run.end; ++row) vertex.set(row, points[row - run.first].entries);
  std::fill(owner_.wholes() + run.first, owner_.wholes() + run.end, body);
  runs_.resize(world.scene().bodies.size());
  runs_[body] = run;
}

template <int D>
void Picture<D>::erase(int body) {
  const Run run = std::exchange(runs_[body], {});
  vertex_.clear(run.first, run.end);
  std::fill(owner_.wholes() + run.first, owner_.wholes() + run.end, rigid::no_body);
  unowned_ += run.end - run.first;
  if (unowned_ > table_.rows() / 4) close_gaps();
}

template class Picture<2>;
template class Picture<3>;

}  // namespace lusine::rigid_glue
