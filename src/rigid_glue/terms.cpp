#include "rigid_glue/terms.h"

#include <fmt/format.h>

#include "base/errors.h"

namespace lusine::rigid_glue {
namespace {

using native::enumeration;
using native::optional;
using native::Term;

struct Sizes {
  std::size_t vector;
  std::size_t spin = vector == 2 ? 1 : 3;
  std::size_t orientation = vector == 2 ? 1 : 4;
};

Term real(std::string_view name, std::size_t components = 1) { return {name, ir::Kind::real, components}; }
Term integer(std::string_view name, std::size_t components = 1) { return {name, ir::Kind::integer, components}; }
Term bits(std::string_view name) { return {name, ir::Kind::unsigned_integer}; }
Term flag(std::string_view name) { return {name, ir::Kind::boolean}; }

std::vector<Term> world_terms(const Sizes& size) {
  return {real("world.gravity", size.vector),
          flag("world.sleep"),
          flag("world.reuse"),
          real("world.time"),
          real("world.excess"),
          integer("world.newest"),

          real("world.bodies.position", size.vector),
          real("world.bodies.orientation", size.orientation),
          real("world.bodies.velocity", size.vector),
          real("world.bodies.spin", size.spin),
          real("world.bodies.force", size.vector),
          real("world.bodies.torque", size.spin),
          real("world.bodies.contact_force", size.vector),
          real("world.bodies.mass"),
          real("world.bodies.inertia", size.spin * size.spin),
          real("world.bodies.colour", 4),
          flag("world.bodies.removed"),

          integer("world.joints.first"),
          integer("world.joints.second"),
          real("world.joints.length"),
          real("world.joints.angle"),
          real("world.joints.force", size.vector),
          real("world.joints.torque", size.spin),
          real("world.joints.energy"),
          flag("world.joints.broken"),
          flag("world.joints.removed"),

          integer("world.touches.first"),
          integer("world.touches.second"),
          real("world.touches.point", size.vector),
          real("world.touches.normal", size.vector),
          real("world.touches.force", size.vector),
          flag("world.touches.began"),
          flag("world.touches.ended"),

          real("world.picture.vertex", size.vector),
          integer("world.picture.owner"),
          real("world.anchors.value", size.vector),
          integer("world.cords.value", 2),
          integer("world.coils.value", 2),

          integer("world.hit.body"),
          real("world.hit.distance"),
          real("world.hit.point", size.vector),
          real("world.hit.normal", size.vector)};
}

// A shape is made without its world, so its sizes are the user's to get right, and have a message of their own.
std::vector<Term> shape_terms() {
  return {enumeration("shape.form", forms),
          optional(real("shape.radius")),
          optional(real("shape.size", Term::any)),
          optional(real("shape.normal", Term::any)),
          optional(real("shape.points.value", Term::any)),
          optional(integer("shape.corners.value", 3)),
          optional({"shape.file", ir::Kind::text}),
          optional(real("shape.position", Term::any)),
          optional(real("shape.orientation", Term::any)),
          optional(real("shape.inner_radius")),
          optional(real("shape.grid.heights.value")),
          optional(integer("shape.grid.counts", Term::any)),
          optional(real("shape.grid.spacing", Term::any)),
          optional(real("shape.grid.origin", Term::any))};
}

std::vector<Term> body_terms(const Sizes& size) {
  return {real("position", size.vector),
          optional(real("orientation", size.orientation)),
          real("velocity", size.vector),
          optional(real("spin", size.spin)),
          optional(real("mass")),
          real("density"),
          real("friction"),
          real("static_friction"),
          real("restitution"),
          real("rolling"),
          enumeration("motion", motions),
          bits("layers"),
          bits("hits")};
}

std::vector<Term> change_terms() {
  return {integer("body"),
          optional(real("mass")),
          optional(real("density")),
          optional(real("friction")),
          optional(real("static_friction")),
          optional(real("restitution")),
          optional(real("rolling")),
          optional(enumeration("motion", motions)),
          optional(bits("layers")),
          optional(bits("hits"))};
}

std::vector<Term> joint_terms(const Sizes& size) {
  return {enumeration("kind", joint_kinds),
          integer("first"),
          integer("second"),
          optional(real("from", size.vector)),
          optional(real("to", size.vector)),
          flag("collide"),
          optional(real("axis", size.vector)),
          optional(real("second_axis", size.vector)),
          optional(real("ratio")),
          optional(real("first_wheel", size.vector)),
          optional(real("second_wheel", size.vector)),
          optional(real("length")),
          optional(real("stiffness")),
          optional(real("damping")),
          optional(flag("resists_stretching")),
          optional(flag("resists_squeezing"))};
}

std::vector<Term> terms_of(std::string_view verb, const Sizes& size) {
  if (verb == "shape") return shape_terms();
  if (verb == "body") return body_terms(size);
  if (verb == "change") return change_terms();
  if (verb == "remove_body") return {integer("body")};
  if (verb == "remove_joint") return {integer("joint")};
  if (verb == "strength") return {integer("joint"), optional(real("force")), optional(real("torque"))};
  if (verb == "joint") return joint_terms(size);
  if (verb == "drive") {
    return {integer("joint"),        flag("angular"),         optional(real("lower")),
            optional(real("upper")), optional(real("speed")), optional(real("most"))};
  }
  if (verb == "cast") return {real("from", size.vector), real("to", size.vector), bits("hits")};
  if (verb == "pose") return {flag("pointer.down"), integer("pointer.row"), real("pointer.position", 3)};
  if (verb == "step") return {real("dt"), flag("pointer.down"), integer("pointer.row"), real("pointer.position", 3)};
  throw Refusal(fmt::format("there is no native call `rigid.{}`", verb));
}

}  // namespace

void require_terms(const ir::Native& site, std::string_view verb, std::size_t dimensions) {
  constexpr std::array<std::string_view, 2> shared{"world", "pointer"};
  const Sizes sizes{dimensions == 2 ? 2U : 3U};
  std::vector<Term> terms = world_terms(sizes);
  for (Term& term : terms_of(verb, sizes)) terms.push_back(std::move(term));
  native::require_terms(site, terms, shared);
}

}  // namespace lusine::rigid_glue
