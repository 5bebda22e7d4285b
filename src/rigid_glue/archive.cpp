#include "rigid_glue/archive.h"

namespace lusine::rigid_glue {

Archive& Archive::operator[](std::string_view field) {
  std::unique_ptr<Archive>& part = fields_[field];
  if (!part) part = std::make_unique<Archive>(name_ + "/" + std::string(field), source_, layout_);
  return *part;
}

void Archive::exchange(double& value) {
  if (!restoring()) return numbers_.push_back(value);
  if (next_ == 0) numbers_ = source_->at(name_).numbers();
  if (next_ == numbers_.size()) source_->refuse_entry(name_);
  value = numbers_[next_++];
}

void Archive::move_into(io::CheckpointWriter& checkpoint) {
  if (!numbers_.empty()) checkpoint.add(name_, {}, std::move(numbers_));
  for (const auto& [field, part] : fields_) part->move_into(checkpoint);
}

namespace {

template <typename... Choice>
constexpr bool numbered_in_order(Choice... choices) {
  int number = 0;
  return ((static_cast<int>(choices) == number++) && ...);
}

// The names below are in files, and stay when those in the code change. So do the numbers of the enumerations.
static_assert(numbered_in_order(rigid::Mobility::fixed, rigid::Mobility::driven, rigid::Mobility::free));
static_assert(numbered_in_order(rigid::Form::ball, rigid::Form::capsule, rigid::Form::polytope, rigid::Form::triangle,
                                rigid::Form::plane, rigid::Form::cylinder));
static_assert(numbered_in_order(rigid::Carrier::first, rigid::Carrier::second, rigid::Carrier::line,
                                rigid::Carrier::neither));
static_assert(numbered_in_order(rigid::JointKind::distance, rigid::JointKind::revolute, rigid::JointKind::prismatic,
                                rigid::JointKind::ball, rigid::JointKind::weld, rigid::JointKind::gears,
                                rigid::JointKind::rack, rigid::JointKind::pulley));
static_assert(numbered_in_order(rigid::Condition::whole, rigid::Condition::broken, rigid::Condition::removed));

constexpr auto exchange_value = [](Archive& archive, auto& value) { archive["value"].exchange(value); };

void exchange_material(Archive& archive, rigid::Material& material) {
  archive["friction"].exchange(material.friction);
  archive["static_friction"].exchange(material.static_friction);
  archive["restitution"].exchange(material.restitution);
  if (archive.layout() >= 2) archive["rolling"].exchange(material.rolling);
}

template <int D>
void exchange_body(Archive& archive, rigid::Body<D>& body) {
  archive["pose"].exchange(body.pose);
  archive["velocity"].exchange(body.velocity);
  archive["load"].exchange(body.load);
  archive["mobility"].exchange(body.mobility);
  archive["mass"].exchange(body.mass);
  archive["inverse_mass"].exchange(body.inverse_mass);
  archive["inertia"].exchange(body.inertia);
  archive["inverse_inertia"].exchange(body.inverse_inertia);
  archive["size"].exchange(body.size);
  archive["arm"].exchange(body.arm);
  archive["layers"].exchange(body.layers);
  archive["hits"].exchange(body.hits);
  archive["travel"].exchange(body.travel);
  archive["shift"].exchange(body.shift);
  archive["calm"].exchange(body.calm);
  archive["asleep"].exchange(body.asleep);
  if (archive.layout() < 2) return;
  archive["removed"].exchange(body.removed);
  archive["revised"].exchange(body.revised);
  archive["pressed"].exchange(body.pressed);
}

template <int D>
void exchange_face(Archive& archive, rigid::Face<D>& face) {
  archive["normal"].exchange(face.normal);
  archive["offset"].exchange(face.offset);
  archive["corners"].list(face.corners, exchange_value);
}

template <int D>
void exchange_edge(Archive& archive, rigid::Edge<D>& edge) {
  archive["from"].exchange(edge.from);
  archive["to"].exchange(edge.to);
  archive["sharp"].exchange(edge.sharp);
  for (rigid::Vector<D>& wing : edge.wings) archive["wings"].exchange(wing);
  if (archive.layout() < 2) return;
  archive["least_cosine"].exchange(edge.least_cosine);
  archive["least_corner_cosine"].exchange(edge.least_corner_cosine);
}

template <int D>
void exchange_shape(Archive& archive, rigid::Shape<D>& shape) {
  archive["body"].exchange(shape.body);
  archive["pose"].exchange(shape.pose);
  archive["density"].exchange(shape.density);
  exchange_material(archive["material"], shape.material);
  rigid::Geometry<D> geometry = archive.restoring() ? rigid::Geometry<D>{} : *shape.geometry;
  archive["form"].exchange(geometry.form);
  archive["radius"].exchange(geometry.radius);
  archive["size"].exchange(geometry.size);
  archive["vertices"].list(geometry.vertices, exchange_value);
  archive["faces"].list(geometry.faces, exchange_face<D>);
  archive["edges"].list(geometry.edges, exchange_edge<D>);
  if (geometry.is_cylinder()) {
    archive["rim"].exchange(geometry.rim);
    archive["bore"].exchange(geometry.bore);
  }
  if (archive.restoring()) shape.geometry = std::make_shared<const rigid::Geometry<D>>(recognised(std::move(geometry)));
}

template <int D>
void exchange_point(Archive& archive, rigid::Contact<D>& contact, int point) {
  archive["on_first"].exchange(contact.points[point].on_first);
  archive["on_second"].exchange(contact.points[point].on_second);
  archive["pressure"].exchange(contact.pressures[point]);
  archive["friction"].exchange(contact.grips[point].friction);
  archive["held"].exchange(contact.grips[point].held);
  archive["slipping"].exchange(contact.grips[point].slipping);
}

template <int D>
void exchange_contact(Archive& archive, rigid::Contact<D>& contact) {
  archive["first"].exchange(contact.first);
  archive["second"].exchange(contact.second);
  archive["first_shape"].exchange(contact.first_shape);
  archive["second_shape"].exchange(contact.second_shape);
  archive["count"].exchange(contact.count);
  archive["near"].exchange(contact.near);
  archive["bounces"].exchange(contact.bounces);
  archive["carrier"].exchange(contact.carrier);
  archive["size"].exchange(contact.size);
  archive["clearance"].exchange(contact.clearance);
  archive["margin"].exchange(contact.margin);
  archive["drift"].exchange(contact.drift);
  archive["first_radius"].exchange(contact.first_radius);
  archive["second_radius"].exchange(contact.second_radius);
  archive["normal"].exchange(contact.normal);
  if (D == 3 && archive.layout() >= 2) archive["rims"].exchange(contact.rims);
  if (contact.rims != 0) {
    for (rigid::Vector<D>& axis : contact.axes) archive["axes"].exchange(axis);
  }
  archive["force"].exchange(contact.force);
  archive["friction"].exchange(contact.friction);
  archive["twist"].exchange(contact.twist);
  if (archive.layout() >= 2) {
    archive["rolling"].exchange(contact.rolling);
    archive["softest"].exchange(contact.softest);
    archive["stiffened"].exchange(contact.stiffened);
    archive["sag"].exchange(contact.sag);
  }
  exchange_material(archive["material"], contact.material);
  for (int point = 0; point < rigid::most_points<D>; ++point) exchange_point(archive["points"], contact, point);
}

void exchange_drive(Archive& archive, rigid::Drive& drive) {
  archive["lower"].exchange(drive.lower);
  archive["upper"].exchange(drive.upper);
  archive["speed"].exchange(drive.speed);
  archive["effort"].exchange(drive.effort);
  archive["stiffness"].exchange(drive.stiffness);
  archive["damping"].exchange(drive.damping);
  archive["rest"].exchange(drive.rest);
}

template <int D>
void exchange_joint(Archive& archive, rigid::Joint<D>& joint) {
  archive["kind"].exchange(joint.kind);
  archive["first"].exchange(joint.first);
  archive["second"].exchange(joint.second);
  archive["on_first"].exchange(joint.on_first);
  archive["on_second"].exchange(joint.on_second);
  archive["collide"].exchange(joint.collide);
  archive["coordinate"].exchange(joint.coordinate);
  archive["reaction"].exchange(joint.reaction);
  exchange_drive(archive["drive"], joint.drive);
  for (double& force : joint.forces) archive["forces"].exchange(force);
  if (archive.layout() < 2) return;
  archive["condition"].exchange(joint.condition);
  archive["ratio"].exchange(joint.ratio);
  for (rigid::Vector<D>& point : joint.over) archive["over"].exchange(point);
  archive["strength"]["force"].exchange(joint.strength.force);
  archive["strength"]["torque"].exchange(joint.strength.torque);
}

template <int D>
void exchange_bounds(Archive& archive, rigid::Bounds<D>& bounds) {
  archive["low"].exchange(bounds.low);
  archive["high"].exchange(bounds.high);
}

}  // namespace

template <int D>
void exchange(Archive& archive, rigid::Snapshot<D>& snapshot) {
  rigid::Scene<D>& scene = snapshot.scene;
  archive["gravity"].exchange(scene.gravity);
  archive["bodies"].list(scene.bodies, exchange_body<D>);
  archive["shapes"].list(scene.shapes, exchange_shape<D>);
  archive["joints"].list(scene.joints, exchange_joint<D>);
  archive["contacts"].list(scene.contacts, exchange_contact<D>);
  archive["bounds"].list(snapshot.bounds, exchange_bounds<D>);
  if (archive.layout() < 2) return;
  archive["vacant_bodies"].list(snapshot.vacant_bodies, exchange_value);
  archive["vacant_joints"].list(snapshot.vacant_joints, exchange_value);
}

template <int D>
void exchange(Archive& archive, rigid::Touch<D>& touch) {
  archive["first"].exchange(touch.first);
  archive["second"].exchange(touch.second);
  archive["point"].exchange(touch.point);
  archive["normal"].exchange(touch.normal);
  archive["force"].exchange(touch.force);
  archive["began"].exchange(touch.began);
  archive["ended"].exchange(touch.ended);
}

template void exchange(Archive&, rigid::Snapshot<2>&);
template void exchange(Archive&, rigid::Snapshot<3>&);
template void exchange(Archive&, rigid::Touch<2>&);
template void exchange(Archive&, rigid::Touch<3>&);

}  // namespace lusine::rigid_glue
