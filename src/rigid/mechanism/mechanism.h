// The accurate way to step an island: RATTLE (Andersen 1983) with contacts, in substeps that end at impacts.
//
// A substep is half a kick, with the impulses that make the constraints hold where the bodies will arrive; a coast; and
// half a kick, with the impulses that make the velocities agree with the constraints there.
#pragma once

#include <span>
#include <vector>

#include "rigid/mechanism/impulses.h"
#include "rigid/scene/flight.h"
#include "rigid/scene/joint.h"

namespace lusine::rigid {

template <int D>
class Mechanism {
 public:
  // The island's bodies are in ascending order.
  Mechanism(Scene<D>& scene, const Island& island, double dt);

  // The whole step.
  void advance();

  // In place of a step, only moves the bodies some way towards where their joints would have them.
  void mend();

  // One blow at these contacts, which its joints and the contacts that do not bounce share. It changes only
  // `velocities`.
  void strike(std::span<const Contact<D>* const> struck);

  // In the island's order.
  std::span<Motion<D>> velocities() { return solver_.velocities; }

 private:
  // A joint or a contact, with the members that it joins and its first row.
  template <class Item>
  struct Link {
    Item* item = nullptr;
    int first = 0;
    int second = 0;
    int row = 0;
  };

  // A row that has a position as well as a rate: one of a joint's equations, or a contact's point.
  struct Gauge {
    int row = 0;
    Role role = Role::limit;
    double value = 0;
    double size = 0;  // What its tolerances are shares of.
    double goal = 0;  // For the end of the substep.
    double* force = nullptr;
    const Drive* drive = nullptr;
    Contact<D>* contact = nullptr;
    int point = 0;
    int rolls = 0;       // The rows that resist rolling, which follow those of sliding.
    bool timed = false;  // Its impact is located in time, and not spread over a substep.
  };

  std::vector<std::pair<int, int>> gather(const Island& island);
  int member(int body, const Island& island);
  const Body<D>& body(int member) const { return *members_[member]; }
  Motion<D> pull(int member) const { return acceleration(body(member), poses_[member].turn, scene_->gravity); }
  double tolerance() const;

  // In mechanism_rows.cpp.
  void linearise();
  void add_rows(Link<Joint<D>>& link);
  void add_rows(Link<Contact<D>>& link);
  void add_rolling(const Link<Contact<D>>& link, const Vector<D>& normal, double radius);
  std::span<Row<D>> rolling_rows(const Gauge& gauge) {
    return std::span(solver_.rows).subspan(gauge.row + D, gauge.rolls);
  }
  void retarget(std::span<const Moving<D>> ahead, double time);
  void allow(const Gauge& gauge, bool acts);
  void guess(double time);
  void remember(double time, bool sound);
  void note_slips();
  void tally();

  // In mechanism_impacts.cpp.
  double resting_speed(const Gauge& gauge) const;
  bool is_sudden(const Gauge& gauge) const;
  bool strikes(const Gauge& gauge) const;
  double time_to_impact(double most);
  void resolve_impacts();
  void bounce();
  double kinetic_energy() const;

  double give(const Gauge& gauge) const;
  double substeps_needed(const auto& force_of) const;
  void untangle();
  void substep(double time);
  void kick(double time);
  bool first_half(double time);
  void move_to(std::span<const Moving<D>> ahead, double time);
  void second_half(double time);
  void finish();

  Scene<D>* scene_;
  double dt_;
  double nominal_;       // The length of a substep that nothing shortens.
  double springs_ = 0;   // The substeps a second that they need.
  bool brakes_ = false;  // A joint does.
  int free_;
  Body<D> world_{.mobility = Mobility::fixed};
  std::vector<Body<D>*> members_;  // The free ones first.
  std::vector<Link<Joint<D>>> joints_;
  std::vector<Link<Contact<D>>> contacts_;
  Impulses<D> solver_;
  std::vector<Pose<D>> poses_;
  std::vector<Moving<D>> ahead_;
  std::vector<Motion<D>> unkicked_;  // The velocities at the start of the substep.
  std::vector<Gauge> gauges_;
  std::vector<double> pushed_;  // Each joint's impulses in the first half, by row,
  std::vector<double> before_;  // and its values at the start.
};

}  // namespace lusine::rigid
