#include "pile.h"
#include "rigid/world.h"

namespace {

using namespace lusine::rigid;

template <int D>
class Lusine : public Engine {
 public:
  Lusine(const std::vector<Place>& cubes, int threads) : world_(-gravity * Vector<D>::axis(1)) {
    world_.sleeping = false;
    world_.threads = threads;
    const float width = 2 * floor_half_width;
    world_.add(
        NewBody<D>{{shape_of(box(point({width, 2, width})), {friction})}, {point({0, -1, 0})}, {}, Mobility::fixed});
    const Shape<D> cube = shape_of(box(point({1, 1, 1})), {friction});
    for (const Place& place : cubes) world_.add(NewBody<D>{{cube}, {point(place)}});
  }

  void step() override { world_.step(step_seconds); }
  double height_of_last() const override { return world_.scene().bodies.back().pose.position[1]; }

 private:
  static Vector<D> point(const Place& place) {
    Vector<D> result{};
    std::copy_n(place.begin(), D, result.entries.begin());
    return result;
  }

  World<D> world_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(int dimensions, const std::vector<Place>& cubes, int threads) {
  if (dimensions == 2) return std::make_unique<Lusine<2>>(cubes, threads);
  return std::make_unique<Lusine<3>>(cubes, threads);
}
