// A half substep of a crowd that has a shock, swept until it settles.
#include <utility>

#include "rigid/crowd/crowd.h"
#include "rigid/crowd/packed.h"

namespace lusine::rigid {
namespace {

// Over-relaxed sweeps carry a blow across a shock in a time of its span times the root of its ratio of masses. Where
// friction slips they are not over-relaxed, and the time goes as the ratio itself. A half substep has at most so many
// sweeps, and so many of the second time, up to so many of the first.
constexpr double least_sweeps = 32;
constexpr double most_plain_crossings = 6;
constexpr double most_crossings = 36;
// It has settled when what is left to change, judged by the latest sweeps, is less than these shares of the shock's
// speed, for any body and in the mean.
constexpr double settled_share = 5e-3;
constexpr double settled_mean_share = 5e-3;
// That is looked at after at least so many sweeps, and after a share of those so far, since rounding would hide the
// change in a few.
constexpr int sweeps_between_looks = 4;
constexpr int looks_in_doubling = 4;
// After so many sweeps for each body of the span, one that has not settled while the mean has is only ringing.
constexpr int ringing_sweeps = 16;
// A body may pass on a blow of this many times its own momentum for each body that the shock spans. It is then given
// so many times the ballast that would do, which along the whole span is at most 1% of the mass that strikes.
constexpr double strain_in_span = 400;
constexpr double spare_ballast = 4;
// That strain is steady if it grows by less than this share from one look to the next.
constexpr double steady_share = 0.02;
// So many sweeps are not over-relaxed.
constexpr double plain_sweeps = 5;

// The best is 1 for a short line of bodies and near 2 for a long one, so it rises as the sweeps go on. It falls again
// before they run out, since it leaves the bodies ringing.
float relaxation_for(int done, int left) {
  const double rising = std::clamp(2 * left, 0, done);
  return static_cast<float>(std::max(1.0, 2 * rising / (rising + plain_sweeps)));
}

}  // namespace

// Returns false if it has added ballast, with which the step must be taken again.
template <int D>
bool Crowd<D>::settle(int stage, Pass pass) {
  const auto sweep_with = [&](const Settling& settling) {
    settling_ = settling;
    phases_done_ = 2 * stage;
    run_to(2 * (stage + 1));
    joints_.rehearse(pass, time_, velocities_);
  };
  sweep_with({.on = true, .sheds = pass == Pass::first_half});
  const double bearable = strain_in_span * shock_.span;
  const double ratio = std::min(shock_.ratio, bearable);
  const double crossing = shock_.span * std::sqrt(ratio);
  const double plain_crossing = shock_.span * ratio;
  auto most =
      static_cast<int>(least_sweeps + std::min(most_plain_crossings * plain_crossing, most_crossings * crossing));
  // A very heavy body slows too little for its change to show that it has yet to be stopped.
  bool is_steady = ratio == shock_.ratio;
  double strain = 0;
  for (int sweeps = 0; sweeps < most;) {
    unsettled_ = velocities_;
    const int between =
        std::clamp(sweeps / looks_in_doubling, sweeps_between_looks, std::max(most - sweeps, sweeps_between_looks));
    for (const int end = sweeps + between; sweeps < end; ++sweeps)
      sweep_with(
          {.on = true, .again = true, .relaxation = relaxation_for(sweeps, most - sweeps - sweeps_between_looks)});
    if (ratio < shock_.ratio) {
      const double before = std::exchange(strain, greatest_strain());
      is_steady = strain <= (1 + steady_share) * before;
      if (const double limit = bearable * greatest_gain(); strain > limit) {
        const auto mass_for = [&](double force, double /*friction*/) {
          return spare_ballast * std::min(dt_ * force / limit, shock_.mass / bearable);
        };
        settling_ = {};
        // More impulse than all its mass could give is that of a jam, which no sweeps would settle.
        return !weigh_down(true, mass_for);
      }
    }
    const auto [greatest, mean] = latest_change();
    const double speed = shock_.speed * between;
    const double mean_life = std::min(4 * plain_crossing, crossing * crossing / sweeps + 2 * sweeps);
    if (!is_steady || mean * mean_life > settled_mean_share * speed) continue;
    if (greatest * (sweeps + shock_.span) <= settled_share * speed) break;
    if (sweeps > ringing_sweeps * shock_.span) most = std::min(most, sweeps + between);
  }
  settling_ = {};
  return true;
}

// The most by which a body's velocity has changed in the step, and at least the shock's speed.
template <int D>
double Crowd<D>::greatest_gain() const {
  double most = shock_.speed;
  for (int slot = 0; slot < slabs_.free(); ++slot)
    most = larger(most, length(linear(widened(velocities_[slot]) - scene_->bodies[slabs_.body(slot)].velocity)));
  return most;
}

// Of a body's speed since `unsettled_` was noted: the greatest, and the mean by mass.
template <int D>
std::pair<double, double> Crowd<D>::latest_change() const {
  double greatest = 0;
  double mass = 0;
  double momentum = 0;
  for (int slot = 0; slot < slabs_.free(); ++slot) {
    const Motion<D> change = widened(plus(velocities_[slot], -1, unsettled_[slot]));
    const double give = members_[slot].give;
    const double speed = std::sqrt(squared(linear(change)) + give * squared(angular(change)));
    greatest = larger(greatest, speed);
    mass += 1 / give;
    momentum += speed / give;
  }
  return {greatest, momentum / mass};
}

template bool Crowd<2>::settle(int, Pass);
template bool Crowd<3>::settle(int, Pass);

}  // namespace lusine::rigid
