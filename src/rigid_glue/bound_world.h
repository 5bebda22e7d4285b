// A rigid::World and the tables of the program's world that stands for it. library/rigid/world.lus describes those.
#pragma once

#include <optional>

#include "rigid_glue/archive.h"
#include "rigid_glue/body_table.h"
#include "rigid_glue/hand.h"
#include "rigid_glue/joint_table.h"
#include "rigid_glue/picture.h"
#include "rigid_glue/touch_table.h"

namespace lusine::rigid_glue {

template <int D>
class BoundWorld {
 public:
  explicit BoundWorld(int threads) : world_({}) { world_.threads = threads; }

  // The call has met its terms.
  void serve(native::Call& call);
  void publish();
  void exchange(Archive& archive);

 private:
  struct Tables {
    BodyTable<D> bodies;
    JointTable<D> joints;
    TouchTable<D> touches;
    Picture<D> picture;
  };

  int body_rows() const { return static_cast<int>(world_.scene().bodies.size()); }
  void bind(const native::Call& call);
  int body_of(const native::Call& call, std::string_view argument);
  rigid::Vector<D> anchor_of(const native::Call& call, std::string_view body, std::string_view point);

  void add_body(native::Call& call);
  void change_body(const native::Call& call);
  void remove_body(const native::Call& call);
  void add_joint(native::Call& call);
  void drive(const native::Call& call);
  void remove_joint(const native::Call& call);
  void cast(native::Call& call);
  int pointed_body(const native::Call& call);
  void follow_pointer(const native::Call& call);
  void step(native::Call& call);

  rigid::World<D> world_;
  std::optional<Tables> tables_;  // From the first call on. Until then, these two hold what a checkpoint had for them.
  std::vector<Written<D>> written_;
  std::vector<rigid::Touch<D>> touches_;
  bool called_ = false;                  // Since it last published.
  std::vector<rigid::Shape<D>> shapes_;  // Of the body about to be made.
  double time_ = 0;
  double time_error_ = 0;
  Hand<D> hand_;
};

}  // namespace lusine::rigid_glue
