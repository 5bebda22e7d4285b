// How stiff a crowd's contacts must be. They give under a load in proportion to the square of the substep, so each
// need is a rate: the least number of substeps in a second.
#pragma once

#include "rigid/scene/scene.h"

namespace lusine::rigid {

constexpr int least_crowd_substeps = 4;
// A force of this many weights of the lightest body is a burden.
constexpr double least_burden = 4;

// What is known of an island's bodies before it is stepped.
struct Stature {
  int bodies = 0;
  double lightest = infinity;
  double heaviest = 0;
  double mass = 0;
  double load = 0;    // The sum of the forces that a program has put on them.
  double strain = 0;  // The most with which a joint presses on them.
  double smallest = infinity;
  double sizes = 0;          // Their sum.
  double lowest = infinity;  // Of the centres, against gravity.
  double highest = -infinity;
};

// A sample of an island's contacts, and those of them at which a body lies flat and still on another.
struct Stacking {
  int seen = 0;
  int flat = 0;
  double widths = 0;  // The sums of the flat ones' half widths,
  double rises = 0;   // and of the heights from centre to centre.
  double highest = -infinity;

  template <int D>
  void add(const Scene<D>& scene, const Contact<D>& contact, double dt);
};

// What the light bodies of an island may have to bear.
struct Burden {
  double force = 0;   // The most from any one body,
  double total = 0;   // and from all of them.
  double pull = 0;    // The acceleration that `force` would give the heaviest.
  double weight = 0;  // Of the heaviest, even if that is no burden.
  double whole = 0;   // `total`, even if that is no burden. In a crowd it is the sum over the islands, not the most.
  double lightest = infinity;  // Of the masses that may bear it.
};

// The force with which a joint presses on a crowd, in which the most that a contact bears is `pressure`.
template <int D>
double strain_of(const Joint<D>& joint, double pressure, double size);

// The most with which one body may press on the others, if each is pulled with this acceleration.
inline double greatest_force(const Stature& stature, double pull) {
  return stature.heaviest * pull + stature.load + stature.strain;
}

// The same with only a share of the joints' strain, which changes from step to step.
inline double lasting_force(const Stature& stature, double pull) {
  return stature.heaviest * pull + stature.load + stature.strain / 8;
}

// None unless it is many times the weight of the lightest body. `stopping` would bring the fastest to rest in a step.
Burden burden_of(const Stature& stature, double gravity, double stopping);

// What is left of a contact's stiffness under a force that no weight accounts for, as in a blow or under a lever.
constexpr double yielding_share = 0.01;

// So that a pile does not sink into itself.
double rate_for_pile(const Stature& stature, double gravity, bool grounded);

// So that a tower does not buckle under its own weight. The first is a quick bound on the second.
double most_rate_for_tower(const Stature& stature, double gravity);
double rate_for_tower(const Stature& stature, double gravity, const Stacking& stacking, int contacts, int dimensions);

// So that bodies which meet at this speed do not sink through the smallest.
double rate_for_blow(const Stature& stature, double speed);

// So that a heap which a body strikes at this speed does not give, and throw it back.
double rate_for_dent(const Stature& stature, double speed, double dt);

// The least mass that a body is given while it passes on a force.
double ballast_for_force(const Burden& burden, double force, double friction);

// So that a contact bears a force, when `give` is the sum of its bodies' inverse masses over its size.
double rate_for_force(const Burden& burden, double force, double give);

// A crowd follows the corners of a body along straight lines, from which turning takes them away. A body's leeway is
// the square of the way in which they stray by a quarter of the size. Its whirl is the square of their way in a step,
// over that.
inline double leeway_of(double size, double arm) { return arm > 0 ? size * arm / 2 : infinity; }
// A slender body's end can turn past its neighbour's, so its own way is also a share of its thickness.
inline double own_leeway(double size, double arm) {
  const double way = size * larger(0.3, 2 * size / arm);
  return smaller(leeway_of(size, arm), way * way);
}
// The whirl that is as bad as the wobble of a cylinder that bears a load on its rim.
template <int D>
double whirl_of_wobble(const Scene<D>& scene, const Contact<D>& contact, double dt);
int rounds_for(double whirl);

}  // namespace lusine::rigid
