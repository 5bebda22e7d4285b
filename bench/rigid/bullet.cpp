#include <btBulletDynamicsCommon.h>

#include <cmath>

#include "pile.h"

namespace {

class Bullet : public Engine {
 public:
  explicit Bullet(const std::vector<Place>& cubes) {
    world_.setGravity({0, -gravity, 0});
    add(floor_, 0, {0, -1, 0});
    for (const Place& place : cubes) add(cube_, 1000, place);
  }

  void step() override { world_.stepSimulation(step_seconds, 0); }
  double height_of_last() const override { return bodies_.back()->getCenterOfMassPosition().y(); }

 private:
  void add(btBoxShape& shape, float mass, const Place& place) {
    btRigidBody::btRigidBodyConstructionInfo body(mass, nullptr, &shape);
    shape.calculateLocalInertia(mass, body.m_localInertia);
    body.m_startWorldTransform.setOrigin({place[0], place[1], place[2]});
    body.m_friction = std::sqrt(friction);  // It multiplies the two.
    bodies_.push_back(std::make_unique<btRigidBody>(body));
    if (mass > 0) bodies_.back()->setActivationState(DISABLE_DEACTIVATION);
    world_.addRigidBody(bodies_.back().get());
  }

  btBoxShape floor_{{floor_half_width, 1, floor_half_width}};
  btBoxShape cube_{{0.5F, 0.5F, 0.5F}};
  std::vector<std::unique_ptr<btRigidBody>> bodies_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broad_phase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broad_phase_, &solver_, &configuration_};
};

}  // namespace

std::unique_ptr<Engine> make_engine(int /*dimensions*/, const std::vector<Place>& cubes, int /*threads*/) {
  return std::make_unique<Bullet>(cubes);
}
