#include <Jolt/Jolt.h>

#include <Jolt/Core/FPFlushDenormals.h>
#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <stdexcept>

#include "pile.h"

namespace {

class OneLayer : public JPH::BroadPhaseLayerInterface {
 public:
  JPH::uint GetNumBroadPhaseLayers() const override { return 1; }
  JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer /*layer*/) const override { return JPH::BroadPhaseLayer(0); }
};

class Jolt : public Engine {
 public:
  Jolt(const std::vector<Place>& cubes, int threads)
      : scratch_(cubes.size() * 20'000), jobs_(JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, threads - 1) {
    const auto count = static_cast<JPH::uint>(cubes.size()) + 1;
    system_.Init(count, 0, 16 * count, 8 * count, layers_, broad_filter_, pair_filter_);
    system_.SetGravity({0, -gravity, 0});
    add(new JPH::BoxShape({floor_half_width, 1, floor_half_width}), {0, -1, 0}, JPH::EMotionType::Static);
    const JPH::RefConst<JPH::Shape> cube = new JPH::BoxShape({0.5F, 0.5F, 0.5F});
    for (const Place& place : cubes) add(cube, place, JPH::EMotionType::Dynamic);
    system_.OptimizeBroadPhase();
  }

  void step() override {
    if (system_.Update(step_seconds, 1, &scratch_, &jobs_) != JPH::EPhysicsUpdateError::None) {
      throw std::runtime_error("Jolt ran out of room for contacts");
    }
  }
  double height_of_last() const override { return system_.GetBodyInterface().GetPosition(last_).GetY(); }

 private:
  void add(const JPH::Shape* shape, const Place& place, JPH::EMotionType type) {
    JPH::BodyCreationSettings body(shape, {place[0], place[1], place[2]}, JPH::Quat::sIdentity(), type, 0);
    body.mAllowSleeping = false;
    body.mFriction = friction;
    last_ = system_.GetBodyInterface().CreateAndAddBody(body, JPH::EActivation::Activate);
  }

  JPH::FPFlushDenormals flush_;
  OneLayer layers_;
  JPH::ObjectVsBroadPhaseLayerFilter broad_filter_;
  JPH::ObjectLayerPairFilter pair_filter_;
  JPH::TempAllocatorImpl scratch_;
  JPH::JobSystemThreadPool jobs_;
  JPH::PhysicsSystem system_;
  JPH::BodyID last_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(int /*dimensions*/, const std::vector<Place>& cubes, int threads) {
  JPH::RegisterDefaultAllocator();
  JPH::Factory::sInstance = new JPH::Factory();
  JPH::RegisterTypes();
  return std::make_unique<Jolt>(cubes, threads);
}
