#include <box2d/box2d.h>

#include "pile.h"

namespace {

class Box2d : public Engine {
 public:
  explicit Box2d(const std::vector<Place>& cubes) : world_({0, -gravity}) {
    world_.SetAllowSleeping(false);
    add(b2_staticBody, {0, -1}, {floor_half_width, 1});
    // Its polygons have a skin, which is taken off here so that they start just touching.
    const float half = 0.5F - b2_polygonRadius;
    for (const Place& place : cubes) add(b2_dynamicBody, {place[0], place[1]}, {half, half});
  }

  // The iterations that its manual suggests.
  void step() override { world_.Step(step_seconds, 8, 3); }
  double height_of_last() const override { return last_->GetPosition().y; }

 private:
  void add(b2BodyType type, b2Vec2 position, b2Vec2 half) {
    b2BodyDef body;
    body.type = type;
    body.position = position;
    b2PolygonShape shape;
    shape.SetAsBox(half.x, half.y);
    last_ = world_.CreateBody(&body);
    last_->CreateFixture(&shape, 1000)->SetFriction(friction);
  }

  b2World world_;
  b2Body* last_ = nullptr;
};

}  // namespace

std::unique_ptr<Engine> make_engine(int /*dimensions*/, const std::vector<Place>& cubes, int /*threads*/) {
  return std::make_unique<Box2d>(cubes);
}
