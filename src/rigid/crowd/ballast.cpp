#include "rigid/crowd/ballast.h"

namespace lusine::rigid {
namespace {

template <int D>
void scale(Body<D>& body, const Body<D>& original, double factor) {
  body.mass = factor * original.mass;
  body.inverse_mass = original.inverse_mass / factor;
  body.inertia = factor * original.inertia;
  body.inverse_inertia = (1 / factor) * original.inverse_inertia;
  body.load = original.load;
}

}  // namespace

template <int D>
bool Ballast<D>::raise(Scene<D>& scene, int index, double mass) {
  Body<D>& body = scene.bodies[index];
  if (!body.free() || mass <= body.mass) return false;
  const Body<D>& original = originals_.try_emplace(index, body).first->second;
  scale(body, original, mass / original.mass);
  body.mass = mass;
  body.load += join<D>((original.mass - body.mass) * scene.gravity, {});
  return true;
}

template <int D>
void Ballast<D>::drop(Scene<D>& scene) {
  for (const auto& [index, original] : originals_) scale(scene.bodies[index], original, 1);
  originals_.clear();
}

template class Ballast<2>;
template class Ballast<3>;

}  // namespace lusine::rigid
