#include "rigid/crowd/filling.h"

#include "rigid/crowd/sag.h"
#include "rigid/scene/bracing.h"
#include "rigid/scene/course.h"
#include "rigid/scene/points.h"

namespace lusine::rigid {
namespace {

// The least gap of a contact that has no points.
constexpr double no_gap = 1e100;

// Four lanes of a batch. It works in double precision, since bodies may be far from the origin.
template <int D>
class Quarter {
 public:
  Quarter(const Filling<D>& filling, const Seating& seating, Batch<D>& batch, int lane)
      : filling_(&filling),
        batch_(&batch),
        lane_(lane),
        taken_(Four(Four::Lanes{0, 1, 2, 3}) < seating.taken - lane),
        contacts_(rows_of(filling.scene->contacts.data(), &seating.contacts[lane])),
        first_(end_of(&Contact<D>::first, seating.first, batch.first_give)),
        second_(end_of(&Contact<D>::second, seating.second, batch.second_give)),
        size_(in_lanes(contacts_, &Contact<D>::size)) {}

  void fill() {
    aim_contacts();
    if constexpr (D == 3) brace_contacts();
    normal_ = find_normal();
    put(batch_->directions[0], normal_);
    const auto count_of = [](const Contact<D>* contact) { return contact->count; };
    const int points =
        std::max({count_of(contacts_[0]), count_of(contacts_[1]), count_of(contacts_[2]), count_of(contacts_[3])});
    batch_->most_count = std::max(batch_->most_count, static_cast<std::uint8_t>(points));
    const Four count = choose(taken_, in_lanes(contacts_, &Contact<D>::count), Four(0));
    put(batch_->counts, count);

    const auto pressures = pressures_in_lanes(contacts_);
    const auto radii =
        in_lanes(contacts_, [](const Contact<D>& one) { return Vector<2>{one.first_radius, one.second_radius}; });
    const Vector<D, Four> apart = second_.pose.position - first_.pose.position;
    Points<D, Four> arms;                   // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::array<Four, most_points<D>> gaps;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    gaps.fill(infinity);
    Four least_gap = no_gap;
    LUSINE_UNROLLED for (int i = 0; i < most_points<D>; ++i) {
      auto& point = batch_->points[i];
      if (i > 0 && i >= points) {
        // What another contact left here could change the sign of a zero.
        put(point.axis.first, Spin<D, Four>{});
        put(point.axis.second, Spin<D, Four>{});
        put(point.first_gap, 0);
        continue;
      }
      const auto& [on_first, on_second] = arms[i] = arms_of(i, radii);
      const Four gap = dot(apart + on_second - on_first, normal_);
      gaps[i] = choose(i < count, gap, Four(infinity));
      least_gap = smaller(gaps[i], least_gap);
      set(point.axis, cross(on_first, normal_), cross(on_second, normal_), pressures[i]);
      put(point.first_gap, gap);
    }
    keep_overlaps(gaps);
    const Answers deep = least_gap < -deep_share * size_;
    put(batch_->most_push, size_ * choose(deep, Four(most_push_rate), Four(filling_->push_rate)));

    // Friction acts at the middle of the points that touch first.
    PointPair<D, Four> middle = arms[0];
    Four spread = 0;
    if (points > 1) {
      const Four widest = larger(least_gap, 0) + near_share * size_;
      std::array<Four, most_points<D>> weights{};
      Four bearing = 0;
      middle = {};
      LUSINE_UNROLLED for (int i = 0; i < most_points<D>; ++i) {
        if (i >= points) break;
        bearing += weights[i] = choose(gaps[i] <= widest, Four(1), Four(0));
        middle = {middle.on_first + weights[i] * arms[i].on_first, middle.on_second + weights[i] * arms[i].on_second};
      }
      const Four share = D == 2 ? choose(bearing > 1, Four(0.5), Four(1)) : 1 / larger(bearing, 1);
      middle = {share * middle.on_first, share * middle.on_second};
      for (int i = 0; D == 3 && i < most_points<D> && i < points; ++i)
        spread += share * weights[i] * length(arms[i].on_first - middle.on_first);
    }
    const Four friction = fill_slides(middle);
    const Four rolling = batch_->any_rolling ? fill_rolls() : 0;
    if constexpr (D == 3) {
      set(batch_->twists[0], normal_, normal_, in_lanes(contacts_, &Contact<D>::twist));
      put(batch_->twist_arms[0], friction * spread + rolling);
    }
  }

 private:
  struct End {
    Quartet<Body<D>> bodies;
    Pose<D, Four> pose;
    Matrix<turns<D>, Four> root;
    Answers free;
  };

  End end_of(int Contact<D>::* body, const Seating::Numbers& slots, Lanes& gives) const {
    const Quartet<Body<D>> bodies = named_by(contacts_, body, filling_->scene->bodies.data());
    const Quartet<Member<D>> members = rows_of(filling_->members, &slots[lane_]);
    const Four give = in_lanes(members, &Member<D>::give);
    put(gives, give);
    return {bodies, in_lanes(bodies, &Body<D>::pose), in_lanes(members, &Member<D>::root), give > 0};
  }

  void put(Lanes& lanes, const Four& values) const {
    using Floats [[gnu::vector_size(16)]] = float;
    *reinterpret_cast<Floats*>(&lanes[lane_]) = __builtin_convertvector(values.lanes, Floats);
  }

  template <int N>
  void put(std::array<Lanes, std::size_t{N}>& lanes, const Vector<N, Four>& values) const {
    LUSINE_UNROLLED for (int i = 0; i < N; ++i) put(lanes[i], values[i]);
  }

  void set(typename Batch<D>::Axis& axis, const Spin<D, Four>& on_first, const Spin<D, Four>& on_second,
           const Four& force) const {
    put(axis.first, on_first * first_.root);
    put(axis.second, on_second * second_.root);
    put(axis.impulse, force);
  }

  void aim_contacts() const {
    const auto velocity = [](const End& end) { return linear(in_lanes(end.bodies, &Body<D>::velocity)); };
    const Vector<D, Four> path = filling_->horizon * (velocity(second_) - velocity(first_));
    const Answers wanted = taken_ && need_aim(contacts_, path, first_.free && second_.free);
    if (!any(wanted)) return;
    Scene<D>& scene = *filling_->scene;
    for (unsigned lanes = bits_of(wanted); lanes != 0; lanes &= lanes - 1)
      aim(scene.contacts[contacts_[std::countr_zero(lanes)] - scene.contacts.data()], scene, filling_->horizon);
  }

  void brace_contacts() const {
    const Answers single = taken_ && in_lanes(contacts_, [](const Contact<D>& one) {
                             return one.count == 1 && one.first_radius + one.second_radius == 0;
                           });
    if (!any(single)) return;
    const auto swirl = [](const End& end) {
      return in_lanes(end.bodies, &Body<D>::arm) * length(angular(in_lanes(end.bodies, &Body<D>::velocity)));
    };
    const Answers wanted = single && filling_->horizon * (swirl(first_) + swirl(second_)) > braced_share * size_;
    Scene<D>& scene = *filling_->scene;
    for (unsigned lanes = bits_of(wanted); lanes != 0; lanes &= lanes - 1)
      brace(scene.contacts[contacts_[std::countr_zero(lanes)] - scene.contacts.data()], scene, filling_->horizon);
  }

  void keep_overlaps(const std::array<Four, most_points<D>>& gaps) const {
    const float substep = filling_->giving;
    for (int lane = 0; lane < 4; ++lane) {
      if ((contacts_[lane]->softest == substep && !contacts_[lane]->stiffened) || (bits_of(taken_) >> lane & 1) == 0)
        continue;
      std::array<double, most_points<D>> own{};
      for (int i = 0; i < most_points<D>; ++i) own[i] = in_lane(gaps[i], lane);
      auto& contacts = filling_->scene->contacts;
      const double give = batch_->first_give[lane_ + lane] + batch_->second_give[lane_ + lane];
      const double kept = kept_overlap(contacts[contacts_[lane] - contacts.data()], own, give, substep);
      for (auto& point : batch_->points) point.first_gap[lane_ + lane] += static_cast<float>(kept);
    }
  }

  bool has_rims() const {
    return D == 3 && (contacts_[0]->rims | contacts_[1]->rims | contacts_[2]->rims | contacts_[3]->rims) != 0;
  }

  Vector<D, Four> find_normal() const {
    const Four carrier = in_lanes(contacts_, [](const Contact<D>& one) { return static_cast<int>(one.carrier); });
    const auto is_carried_by = [&](Carrier which) { return magnitude(carrier - static_cast<int>(which)) < 1; };
    const Vector<D, Four> kept = in_lanes(contacts_, &Contact<D>::normal);
    Vector<D, Four> normal = choose(is_carried_by(Carrier::first), first_.pose.turn * kept, second_.pose.turn * kept);
    if (const Answers line = is_carried_by(Carrier::line); any(line)) {
      const auto [on_first, on_second] = points_in_lanes(contacts_, 0);
      normal = choose(line, unit(second_.pose * on_second - first_.pose * on_first), normal);
    }
    if (D == 3 && (has_rims() || any(is_carried_by(Carrier::neither)))) [[unlikely]] {
      for (int i = 0; i < 4; ++i)
        set_lane(normal, i, normal_at(*contacts_[i], first_.bodies[i]->pose, second_.bodies[i]->pose));
    }
    return normal;
  }

  // From the bodies' centres to a point on their surfaces.
  PointPair<D, Four> arms_of(int point, const Vector<2, Four>& radii) const {
    PointPair<D, Four> out{radii[0] * normal_, -radii[1] * normal_};
    if (has_rims()) [[unlikely]] {
      for (int i = 0; i < 4; ++i) {
        const Vector<D> normal = in_lane(normal_, i);
        set_lane(out.on_first, i, to_surface(*contacts_[i], 0, point, normal, first_.bodies[i]->pose.turn));
        set_lane(out.on_second, i, to_surface(*contacts_[i], 1, point, normal, second_.bodies[i]->pose.turn));
      }
    }
    const auto [on_first, on_second] = points_in_lanes(contacts_, point);
    return {first_.pose.turn * on_first + out.on_first, second_.pose.turn * on_second + out.on_second};
  }

  // Returns the coefficient of friction.
  Four fill_slides(const PointPair<D, Four>& middle) const {
    const auto across = tangents(normal_);
    const Vector<D, Four> force = in_lanes(contacts_, &Contact<D>::friction);
    LUSINE_UNROLLED for (int i = 0; i < D - 1; ++i) {
      put(batch_->directions[i + 1], across[i]);
      set(batch_->slides[i], cross(middle.on_first, across[i]), cross(middle.on_second, across[i]),
          dot(force, across[i]));
    }
    auto [sliding, friction] = in_lanes(contacts_, [](const Contact<D>& one) {
                                 return Vector<2>{one.material.friction, one.material.static_friction};
                               }).entries;
    if (any(sliding < friction)) {
      const auto velocity = [](const End& end, const Vector<D, Four>& arm) {
        const Motion<D, Four> motion = in_lanes(end.bodies, &Body<D>::velocity);
        return linear(motion) + cross(angular(motion), arm);
      };
      const Vector<D, Four> relative = velocity(second_, middle.on_second) - velocity(first_, middle.on_first);
      Four slip = 0;
      for (const Vector<D, Four>& direction : across) slip += magnitude(dot(relative, direction));
      friction = choose(slip * filling_->dt > touch_share * size_, sliding, friction);
    }
    put(batch_->friction, friction);
    return friction;
  }

  // Returns the length that makes a torque of the normal force.
  Four fill_rolls() const {
    const Four rolling = in_lanes(contacts_, [&](const Contact<D>& contact) {
      return contact.material.rolling > 0 ? contact.material.rolling * rolling_radius(contact, *filling_->scene) : 0;
    });
    put(batch_->rolling, rolling);
    const Spin<D, Four> torque = in_lanes(contacts_, &Contact<D>::rolling);
    const auto axes = rolling_axes(normal_);
    for (int i = 0; i < D - 1; ++i) set(batch_->rolls[i], axes[i], axes[i], dot(torque, axes[i]));
    return rolling;
  }

  const Filling<D>* filling_;
  Batch<D>* batch_;
  int lane_;
  Answers taken_;
  Quartet<Contact<D>> contacts_;
  End first_;
  End second_;
  Four size_;
  Vector<D, Four> normal_{};
};

template <int D>
void fill_batch(const Filling<D>& filling, const Seating& seating, const Seating& coming, Batch<D>& batch) {
  const Contact<D>* const contacts = filling.scene->contacts.data();
  batch.first = seating.first;
  batch.second = seating.second;
  batch.leads = seating.leads;
  batch.all_free = {std::ranges::max(seating.first) < filling.free, std::ranges::max(seating.second) < filling.free};
  batch.any_rolling =
      std::ranges::any_of(seating.contacts, [&](int index) { return contacts[index].material.rolling > 0; });
  batch.most_count = 0;
  batch.totals = {};
  for (int lane = 0; lane < batch_width; lane += 4) {
    for (int i = lane; i < lane + 4; ++i) prefetch(contacts + coming.contacts[i], 0, offsetof(Contact<D>, grips));
    Quarter<D>(filling, seating, batch, lane).fill();
  }
}

}  // namespace

template <int D>
void fill_batches(const Filling<D>& filling, std::span<const Seating> seatings, std::span<Batch<D>> batches) {
  with_vectors([&] {
    for (std::size_t i = 0; i < batches.size(); ++i)
      fill_batch(filling, seatings[i], seatings[std::min(i + 1, seatings.size() - 1)], batches[i]);
  });
}

template void fill_batches(const Filling<2>&, std::span<const Seating>, std::span<Batch<2>>);
template void fill_batches(const Filling<3>&, std::span<const Seating>, std::span<Batch<3>>);

}  // namespace lusine::rigid
