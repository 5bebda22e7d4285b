// Finds which bodies may act on each other in a step, which of them sleep, and how the rest are stepped.
#pragma once

#include "rigid/detection/broad_phase.h"
#include "rigid/detection/burden.h"
#include "rigid/detection/connections.h"

namespace lusine::rigid {

// A blow without restitution that a crowd solves in full. islands_shocks.cpp says which those are.
struct Shock {
  double speed = infinity;  // With which the bodies meet.
  int span = 0;             // About the most bodies that it passes through in a line, or zero if there is no shock.
  double ratio = 1;         // Of the heaviest mass to the lightest.
  double mass = 0;          // Of the island.
};

// Islands that are stepped together as a crowd.
struct Throng {
  std::vector<int> bodies;
  std::vector<int> joints;
  std::size_t contacts = 0;  // They are the ties that have one of its bodies.
  double rate = 0;           // The substeps in a second that it needs, but for its burden.
  Burden burden;
  Shock shock;
  int rounds = 1;  // Its step is cut into so many, and the points of its contacts are found anew for each.
  bool bounces = false;
};

// The plain islands, those that need many substeps or have a burden, those that need rounds, and those with a shock.
constexpr int crowd_kinds = 4;

// That of a plan which is used only once.
constexpr std::uint64_t passing_edition = UINT64_MAX;

struct Plan {
  std::vector<Tie> ties;  // In the order of their contacts.
  // Grows when the ties change, or what they may join. Until then, what was worked out from them still holds.
  std::uint64_t edition = 0;
  std::vector<int> driven;
  std::vector<int> alone;
  std::vector<Island> mechanisms;
  std::array<Throng, crowd_kinds> crowds;
};

// It holds only buffers between steps.
template <int D>
class Planner {
 public:
  // Brings the contacts up to date, marks the bodies that sleep, and shares out the others. Throws Failure if a body's
  // state is not finite.
  Plan& plan(Scene<D>& scene, BroadPhase<D>& broad_phase, double dt, bool sleeping);

  // The same step's plan again, with each body reaching at least as far as is given for it.
  void plan_again(BroadPhase<D>& broad_phase, std::span<const double> reaches);
  std::span<const Move<D>> moves() const { return moves_; }

 private:
  // Bodies are large, so each is read once and what is wanted of it kept here and in its move.
  struct Brief {
    double mass = 0;
    double size = 0;
    double height = 0;
    double load = 0;
    double pressed = 0;        // As in the body.
    double own_reach = 0;      // Unless it is struck.
    double thrown = 0;         // By its joints, beyond that.
    Vector<D> stride{};        // The way of its centre in a step, as it now moves,
    double swing = 0;          // and of its outline beyond that.
    double leeway = infinity;  // These two are as in burden.h.
    double whirl = 0;
    bool restless = false;
    bool asleep = false;
    bool top = false;
  };

  enum class Path : std::uint8_t { asleep, alone, mechanism, crowd };

  // What is known of an island.
  struct Tally : Bonds {
    Stature stature;
    Stacking stacking;
    Shock shock;
    int place = 0;  // In the plan's mechanisms or crowds.
    Path path = Path::asleep;
    bool awake = false;
    bool tall = false;
    bool stirred = false;  // It may have a shock.
    bool top = false;
    bool squeezed = false;  // A body without friction may bear a far heavier one.
    double reach = 0;
    double thrown = 0;
    double closing = 0;        // The highest speed at which two of its bodies will meet, if that is high.
    double denting = 0;        // The highest at which a light body strikes a large heap that is still.
    double leeway = infinity;  // The least of its bodies',
    double whirl = 0;          // and the most, now or after a blow.
    double pressed = 0;        // The most of its bodies'.
    double pressure = 0;       // The most on a contact, if it has joints.
  };

  // How far a body may be sent, with so much mass moving along.
  struct Blow {
    double reach = 0;
    double mass = 0;
  };

  struct Lump {
    double mass = 0;
    int bodies = 0;
    int links = 0;        // The contacts within it.
    Vector<D> strides{};  // The sums of its bodies' strides,
    double squares = 0;   // and of their squares.
  };

  void read_bodies(double dt, bool sleeping);
  void read_joints();
  void make_plan(BroadPhase<D>& broad_phase);
  void connect();
  void count();
  bool widen_mechanisms();
  bool widen_for_blows();
  void share_bodies();
  void share_contacts();
  void share_joints();

  // In islands_paths.cpp.
  void find_squeezes();
  void choose_paths();

  // In islands_crowds.cpp.
  void sample_towers();
  void find_blows();
  void find_wobbles();
  void weigh_joints();
  void form_crowds();

  // In islands_shocks.cpp.
  void find_shocks();
  void find_releases();
  void find_lumps();
  void lengthen_spans();
  Shock least_shock(const Tally& tally, const Tie& tie, double hard) const;

  Scene<D>* scene_ = nullptr;
  double dt_ = 0;
  double smallest_ = infinity;  // Of all the bodies' sizes.
  bool violent_ = false;        // A body moves by more than that.
  bool has_rims_ = false;       // There is a cylinder.
  std::vector<Brief> briefs_;   // These six are by body.
  std::vector<Move<D>> moves_;
  std::vector<Mobility> mobilities_;
  std::vector<Blow> blows_;
  std::vector<int> lump_roots_;
  std::vector<Lump> lumps_;
  std::vector<std::pair<int, int>> together_;  // Bodies that touch and move together.
  std::vector<Tie> every_tie_;                 // By contact.
  std::vector<Tie> joints_;                    // Those that act, with their numbers in place of contacts.
  Connections connections_;
  std::uint64_t connected_ = UINT64_MAX;  // The plan's edition for which those were found,
  std::uint64_t revision_ = 0;            // and the scene's revision.
  std::vector<Tally> tallies_;
  Plan plan_;
};

}  // namespace lusine::rigid
