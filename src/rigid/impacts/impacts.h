// Bounces, each at its own moment and with the true shapes, however many bodies there are.
//
// Before the solvers run, each body is followed through the step on a clock of its own: along its parabola, along
// what holds it up, or as its joints make it go. Each contact that bounces is looked at again before its gap
// can have closed (conservative advancement, Mirtich 1996), and the looks are taken in order of time. Blows that fall
// together are solved together.
//
// A body that rests on nothing has then finished its step, with its energy kept. Any other goes on to its solver. If it
// was struck, it is first set back along its new path, so that from the moment of the blow that path is the true one.
#pragma once

#include <queue>
#include <span>
#include <vector>

#include "rigid/detection/islands.h"
#include "rigid/impacts/beds.h"
#include "rigid/linkage/components.h"
#include "rigid/linkage/linkages.h"
#include "rigid/scene/flight.h"

namespace lusine::rigid {

// It holds only buffers between steps.
template <int D>
class Impacts {
 public:
  // Follows the bodies that may bounce, and changes nothing.
  void follow(Scene<D>& scene, const Plan& plan, double dt);

  // Whether a body has left the reach within which its contacts were sought. If so, `reaches` has what each needs.
  bool overreached(std::span<const Move<D>> moves, std::vector<double>& reaches) const;

  // Moves the bodies, and takes from the plan what the solvers need not do.
  void hand_over(Plan& plan);

  // After the solvers, adds the blows to the mean forces of the step.
  void add_forces();

 private:
  struct Flight {
    Moving<D> state;
    Vector<D> pull{};   // Its acceleration,
    Spin<D> twist{};    // and that of its spin if it is held or has joints.
    Motion<D> drift{};  // Those two while it is held, but for its joints.
    double time = 0;
    double turned = 0;     // In radians, until `time`.
    double excursion = 0;  // The farthest that its outline has been from where it began.
    bool followed = false;
    bool bound = false;  // It has a contact that does not bounce.
    bool held = false;   // Something bears its weight.
    bool struck = false;
    bool solved = false;   // It goes on to a solver.
    bool jostled = false;  // Other free bodies may there send it off its path.
    int crowd = -1;        // Its place in the plan, if it is of one.
    int blow = -1;         // The latest that it was part of.
    int assembly = -1;
  };

  // Bodies that joints connect.
  struct Assembly {
    const Island* island = nullptr;
    int watch = 0;  // The first of its joints', which also stands for the end of its leg.
    double time = 0;
    double due = infinity;  // The end of its leg, if it is on one. The copy of the scene has it as it will then be.
    double leg = 0;         // The length to try next.
    bool waiting = false;   // For a new leg.
  };

  // A contact, or a joint.
  struct Watch {
    int first = 0;
    int second = 0;
    int contact = -1;
    int joint = -1;
    double reach = infinity;  // If both bodies are free, their shapes cannot touch while the centres are farther apart.
    double due = infinity;
    int strikes = 0;
    int blow = -1;
    bool bounces = false;
    bool resting = false;  // It is left to the solver.
    bool striking = false;
    Motion<D> impulse{};  // Of blows,
    Motion<D> borne{};    // and of a joint between them.
  };

  // What a look at a contact shows. The rest is of its points that touch.
  struct Sight {
    Vector<D> normal{};
    double gap = infinity;
    int touching = 0;
    double rate = infinity;  // The least at which a gap grows,
    Vector<D> at{};          // and where.
  };

  struct Alarm {
    double due = 0;
    int watch = 0;

    bool operator<(const Alarm& other) const { return std::pair(due, watch) > std::pair(other.due, other.watch); }
  };

  // In impacts.cpp.
  void enlist(const Plan& plan);
  void link_up();
  std::span<const int> watches_of(int body) const;
  const Vector<D>& pull(int body) const { return flights_[body].pull; }
  void hold(int body, bool held);
  Moving<D> state_at(int body, double time) const;
  void bring_to(int body, double time);
  void move_to(int body, const Moving<D>& state, double time);
  void run();
  bool is_done(const Island& island) const;
  bool is_about_to_strike(const Watch& watch) const;
  void land(int body);

  // In impacts_assemblies.cpp.
  void assemble(std::span<const int> joints);
  void try_out(const Assembly& assembly, double span);
  void bring_to(Assembly& assembly, double time);
  double fit_parabolas(const Assembly& assembly, double span);
  void begin_leg(Assembly& assembly);
  void finish(Assembly& assembly);
  void set_back(Assembly& assembly);
  void land(Assembly& assembly, Plan& plan);

  // In impacts_looks.cpp.
  void first_look(int watch);
  void glance(int watch);
  void look(int watch);
  Sight sight_of(const Contact<D>& contact, const Moving<D>& first, const Moving<D>& second, double within) const;
  Sight fresh_sight(const Watch& watch, const Moving<D>& first, const Moving<D>& second);
  double resting_speed(const Watch& watch, const Vector<D>& normal) const;
  void rest(Watch& watch, const Vector<D>& normal);
  void schedule(int watch, double due);
  void look_ahead_again(int body);

  // In impacts_slides.cpp.
  Motion<D> drift_of(int body) const;
  void slide(int body);

  // In impacts_blows.cpp.
  void strike(int watch);
  void gather(int watch);
  bool joins(Watch& watch, int index, int from);
  bool strike_simply(Watch& watch);
  void strike_together();
  void note_blow(int body, const Motion<D>& velocity);

  Scene<D>* scene_ = nullptr;
  double dt_ = 0;
  double now_ = 0;
  Beds<D> beds_;
  std::vector<int> bodies_;      // Those that are followed.
  std::vector<Flight> flights_;  // By body.
  std::vector<Watch> watches_;
  std::vector<int> starts_;  // By body, into `links_`, which has the watches of each.
  std::vector<int> links_;
  std::priority_queue<Alarm> alarms_;
  std::vector<int> striking_;
  Contact<D> probe_;  // The contact of the latest fresh sight.

  Components components_;
  std::vector<Assembly> assemblies_;
  std::vector<int> waiting_;
  std::vector<Joint<D>> joints_;  // By joint, as at the time of its assembly.
  Scene<D> copy_;                 // Only what belongs to an assembly is filled in.
  Linkages<D> linkages_;

  // The blow under way: its number, bodies and watches, and the bodies that bear it as if they were fixed.
  int blow_ = 0;
  double window_ = 0;
  std::vector<int> members_;
  std::vector<int> parts_;
  std::vector<int> bearers_;
};

}  // namespace lusine::rigid
