#include "rigid/crowd/slabs.h"

#include <utility>

namespace lusine::rigid {
namespace {

// Each colour of a slab ends with a batch that is part empty, so a slab has at least this many contacts.
constexpr int least_links = 1024;
// Slabs that have more than this on average crowd each other out of the cache.
constexpr std::size_t ample_links = 3072;

// The earlier of a link's layers. As an unsigned number, the -1 of a body that is not of the crowd comes last.
int earlier(int first, int second) {
  return static_cast<int>(std::min(static_cast<unsigned>(first), static_cast<unsigned>(second)));
}

// As many layers as bodies, of one thickness, across the axis along which the bodies are most spread out.
template <int D>
void layer_by_place(const Scene<D>& scene, const std::vector<int>& bodies, std::vector<int>& layers) {
  const auto count = static_cast<double>(bodies.size());
  std::vector<Vector<D>> places;
  places.reserve(bodies.size());
  Vector<D> mean{};
  for (const int body : bodies) mean += places.emplace_back(scene.bodies[body].pose.position) / count;
  Vector<D> spread{};
  for (const Vector<D>& place : places) {
    for (int i = 0; i < D; ++i) spread[i] += std::abs(place[i] - mean[i]);
  }
  const int axis = static_cast<int>(std::ranges::max_element(spread.entries) - spread.entries.begin());
  const auto [low, high] = std::ranges::minmax(places, {}, [&](const Vector<D>& place) { return place[axis]; });
  const double width = high[axis] - low[axis];
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    layers[bodies[i]] = width > 0 ? static_cast<int>((places[i][axis] - low[axis]) / width * (count - 1)) : 0;
  }
}

}  // namespace

// The order in which the bodies were made is tried first, since memory is then read straight through.
template <int D>
bool Slabs::cut(const Scene<D>& scene, const Plan& plan, const Throng& crowd) {
  if (edition_ == plan.edition && plan.edition != passing_edition && members_ == crowd.bodies) return false;
  order_.layers.assign(scene.bodies.size(), -1);
  for (int layer = 0; const int body : crowd.bodies) order_.layers[body] = layer++;
  group(order_, plan, crowd);
  edition_ = plan.edition;
  members_ = crowd.bodies;
  if (crowd.contacts > ample_links * order_.links.size()) {
    // Places change, and a run that was resumed must be cut in the same way.
    edition_.reset();
    other_.layers.assign(scene.bodies.size(), -1);
    layer_by_place(scene, crowd.bodies, other_.layers);
    group(other_, plan, crowd);
    if (other_.links.size() > order_.links.size()) std::swap(order_, other_);
  }
  number(plan, crowd);
  invite(plan);
  return true;
}

// A slab ends as soon as it has enough links, and holds all that the links of the slab before it reach. It may end
// with half as many where none reaches farther, and its row then ends too.
void Slabs::group(Order& order, const Plan& plan, const Throng& crowd) {
  layers_.assign(crowd.bodies.size(), {});
  for (const Tie& tie : plan.ties) {
    const int first = order.layers[tie.first];
    const int second = order.layers[tie.second];
    if (earlier(first, second) < 0) continue;
    Layer& layer = layers_[earlier(first, second)];
    ++layer.links;
    layer.farthest = std::max({layer.farthest, first, second});
  }
  order.slabs.resize(layers_.size());
  order.links.assign(1, 0);
  order.rows.assign(1, 0);
  int reached = 0;
  int owed = 0;
  for (int index = 0; index < std::ssize(layers_); ++index) {
    if (order.links.back() >= least_links / 2 && index > reached) {
      order.links.resize(order.links.size() + order.links.size() % 2 + 1);
      order.rows.push_back(static_cast<int>(order.links.size()) - 1);
    } else if (order.links.back() >= least_links && index > owed) {
      order.links.push_back(0);
      owed = reached;
    }
    order.slabs[index] = static_cast<int>(order.links.size()) - 1;
    order.links.back() += layers_[index].links;
    reached = std::max(reached, layers_[index].farthest);
  }
  order.rows.push_back(static_cast<int>(order.links.size()));
}

// Within a slab, bodies and links keep their order. For now a driven body's slot is its complement.
void Slabs::number(const Plan& plan, const Throng& crowd) {
  const int free = static_cast<int>(crowd.bodies.size());
  std::vector<int>& slabs = order_.layers;
  starts_.assign(order_.links.size() + 1, {.guest = free + 1});
  for (const int body : crowd.bodies) {
    slabs[body] = order_.slabs[order_.layers[body]];
    ++starts_[slabs[body] + 1].member;
  }
  for (int slab = 0; slab < count(); ++slab) {
    starts_[slab + 1].member += starts_[slab].member;
    starts_[slab + 1].link = starts_[slab].link + order_.links[slab];
  }
  std::vector<Start> next = starts_;
  bodies_.assign(free + 1, no_body);
  slots_.assign(slabs.size(), free);
  for (const int body : plan.driven) slots_[body] = ~body;
  for (const int body : crowd.bodies) bodies_[slots_[body] = next[slabs[body]].member++] = body;
  links_.resize(crowd.contacts);
  for (const Tie& tie : plan.ties) {
    const int slab = earlier(slabs[tie.first], slabs[tie.second]);
    if (slab >= 0) links_[next[slab].link++] = {tie.contact, slots_[tie.first], slots_[tie.second]};
  }
}

void Slabs::invite(const Plan& plan) {
  if (plan.driven.empty()) return;
  for (int slab = 0; slab < count(); ++slab) {
    for (int index = starts_[slab].link; index < starts_[slab + 1].link; ++index) {
      for (int* const end : {&links_[index].first, &links_[index].second}) {
        if (*end >= 0) continue;
        const int body = ~*end;
        if (slots_[body] < starts_[slab].guest) {
          slots_[body] = static_cast<int>(bodies_.size());
          bodies_.push_back(body);
        }
        *end = slots_[body];
      }
    }
    starts_[slab + 1].guest = static_cast<int>(bodies_.size());
  }
}

template bool Slabs::cut(const Scene<2>&, const Plan&, const Throng&);
template bool Slabs::cut(const Scene<3>&, const Plan&, const Throng&);

}  // namespace lusine::rigid
