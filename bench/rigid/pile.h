// The scene that every engine is given: cubes of side 1 m, touching, on a floor at height zero.
#pragma once

#include <array>
#include <memory>
#include <vector>

constexpr float gravity = 9.80665F;
constexpr float step_seconds = 1.0F / 120;
constexpr float friction = 0.5F;
constexpr float floor_half_width = 500;

using Place = std::array<float, 3>;

class Engine {
 public:
  virtual ~Engine() = default;
  virtual void step() = 0;
  virtual double height_of_last() const = 0;
};

// With sleeping off, and all else at the engine's defaults.
std::unique_ptr<Engine> make_engine(int dimensions, const std::vector<Place>& cubes, int threads);
