// A crowd's contacts, into their batches and out again.
#include <bit>
#include <utility>

#include "rigid/crowd/crowd.h"
#include "rigid/crowd/wavefront.h"
#include "rigid/support/parallel.h"

namespace lusine::rigid {
namespace {

constexpr std::size_t contact_grain = 4096;

// Slabs pass their batches on, so without a limit each could come to hold as many as the largest needs.
constexpr int most_idle_batches = 128;

}  // namespace

// The normal forces that the step begins with, or else those that it has found so far.
template <int D>
void Crowd<D>::for_each_force(bool latest, const auto& work) const {
  for (int slab = 0; slab < slabs_.count(); ++slab) {
    for (int index = slabs_.start(slab).link; index < slabs_.start(slab + 1).link; ++index) {
      const Contact<D>& contact = scene_->contacts[slabs_.links()[index].contact];
      const int lane = lanes_[index];
      const double force = latest
                               ? to_mean_force_ * loads_[slab].batches[lane / batch_width].totals[0][lane % batch_width]
                               : pressure_on(contact);
      if (force != 0) work(contact, force);
    }
  }
}

template <int D>
double Crowd<D>::rate_for_forces(bool latest) const {
  double rate = 0;
  for_each_force(latest, [&](const Contact<D>& contact, double force) {
    const double give = scene_->bodies[contact.first].inverse_mass + scene_->bodies[contact.second].inverse_mass;
    rate = std::max(rate, rate_for_force(burden_, force, give / contact.size));
  });
  return rate;
}

// The highest speed that one contact's impulse so far would give to one of its bodies.
template <int D>
double Crowd<D>::greatest_strain() const {
  double most = 0;
  for_each_force(true, [&](const Contact<D>& contact, double force) {
    for (const int body : {contact.first, contact.second})
      most = std::max(most, dt_ * force * scene_->bodies[body].inverse_mass);
  });
  return most;
}

// Returns whether any body has gained.
template <int D>
bool Crowd<D>::weigh_down(bool latest, const MassFor& mass_for) {
  bool raised = false;
  for_each_force(latest, [&](const Contact<D>& contact, double force) {
    const double mass = mass_for(force, contact.material.friction);
    for (const int body : {contact.first, contact.second}) raised |= ballast_.raise(*scene_, body, mass);
  });
  return raised;
}

// As the step begins.
template <int D>
double Crowd<D>::force_from_outside() const {
  double sum = 0;
  for (const Link& link : slabs_.links()) {
    if (std::max(link.first, link.second) >= slabs_.free()) sum += pressure_on(scene_->contacts[link.contact]);
  }
  return sum;
}

template <int D>
void Crowd<D>::fill(int slab) {
  auto& [batches, colours, seatings] = loads_[slab];
  if (batches.empty()) {
    const std::scoped_lock lock(spare_mutex_);
    if (!spare_.empty()) {
      batches = std::move(spare_.back());
      spare_.pop_back();
    }
  }
  if (newly_cut_) colour(slab);
  if (std::ssize(batches) > 2 * colours.back() + most_idle_batches) batches = std::vector<Batch<D>>();
  if (std::ssize(batches) < colours.back()) batches.resize(colours.back());
  // The last sweep looks a substep past the step's end.
  const Filling<D> filling{scene_,
                           members_.data(),
                           slabs_.free(),
                           dt_,
                           dt_ + time_,
                           push_rate_,
                           shock_.span > 0 ? 0 : static_cast<float>(time_)};
  for_ranges(colours.back(), contact_grain / batch_width,
             [&, &load = loads_[slab]](std::size_t begin, std::size_t end) {
               fill_batches<D>(filling, std::span(load.seatings).subspan(begin),
                               std::span(load.batches).subspan(begin, end - begin));
             });
}

// In the contacts' order, which writes them in one stream.
template <int D>
void Crowd<D>::drain(int slab) {
  constexpr std::size_t ahead = 24;
  const std::span<const Link> links = slabs_.links(slab);
  for_each_row(links.size(), contact_grain,
               [links, lanes = lanes_.data() + slabs_.start(slab).link, contacts = scene_->contacts.data(),
                batches = loads_[slab].batches.data(), to_force = to_force_, to_mean = to_mean_force_,
                kept = softness_.kept](std::size_t i) {
                 prefetch(&contacts[links[std::min(i + ahead, links.size() - 1)].contact], offsetof(Contact<D>, force),
                          offsetof(Contact<D>, normal));
                 const auto lane = static_cast<unsigned>(lanes[i]);
                 drain_lane(batches[lane / batch_width], lane % batch_width, to_force, to_mean, kept,
                            contacts[links[i].contact]);
               });
  if (!has_wavefront(slabs_.count()) && slabs_.rows().size() == 2) return;
  const std::scoped_lock lock(spare_mutex_);
  spare_.push_back(std::exchange(loads_[slab].batches, {}));
}

// Each contact takes the first colour that neither of its free bodies has in this slab.
template <int D>
void Crowd<D>::colour(int slab) {
  const std::span<const Link> links = slabs_.links(slab);
  const auto lanes = std::span(lanes_).subspan(slabs_.start(slab).link, links.size());
  const int free = slabs_.free();
  std::fill(taken_.begin() + slabs_.start(slab).member, taken_.begin() + slabs_.touched_end(slab), 0);
  std::array<int, colour_count + 1> counts{};
  for (auto next = lanes.begin(); const Link& link : links) {
    const int first = link.first < free ? link.first : link.second;
    const int second = link.second < free ? link.second : first;
    const int colour = std::countr_one(taken_[first] | taken_[second]);
    const std::uint64_t bit = colour < colour_count ? std::uint64_t{1} << colour : 0;
    taken_[first] |= bit;
    taken_[second] |= bit;
    *next++ = colour;
    ++counts[colour];
  }
  auto& [batches, colours, seatings] = loads_[slab];
  std::array<int, colour_count + 1> next{};
  for (int colour = 0; colour <= colour_count; ++colour) {
    next[colour] = colours[colour] * batch_width;
    const int together = colour < colour_count ? batch_width : 1;
    colours[colour + 1] = colours[colour] + (counts[colour] + together - 1) / together;
  }
  seatings.resize(colours.back());
  for (auto place = lanes.begin(); const Link& link : links) {
    const auto lane = static_cast<unsigned>(next[*place]);
    next[*place] += *place < colour_count ? 1 : batch_width;
    *place++ = static_cast<int>(lane);
    Seating& seating = seatings[lane / batch_width];
    seating.contacts[lane % batch_width] = link.contact;
    seating.first[lane % batch_width] = link.first;
    seating.second[lane % batch_width] = link.second;
  }
  for (int colour = 0, batch = 0; batch < colours.back(); ++colour) {
    for (int place = 0; batch < colours[colour + 1]; ++batch, ++place) {
      Seating& seating = seatings[batch];
      seating.taken = colour < colour_count ? std::min(batch_width, counts[colour] - place * batch_width) : 1;
      seating.leads = colour < colour_count && place % 2 == 0 && batch + 1 < colours[colour + 1];
      for (int lane = seating.taken; lane < batch_width; ++lane) {
        seating.contacts[lane] = seating.contacts[0];
        seating.first[lane] = seating.second[lane] = slabs_.fixed();
      }
    }
  }
}

template double Crowd<2>::rate_for_forces(bool) const;
template double Crowd<3>::rate_for_forces(bool) const;
template double Crowd<2>::greatest_strain() const;
template double Crowd<3>::greatest_strain() const;
template bool Crowd<2>::weigh_down(bool, const MassFor&);
template bool Crowd<3>::weigh_down(bool, const MassFor&);
template double Crowd<2>::force_from_outside() const;
template double Crowd<3>::force_from_outside() const;
template void Crowd<2>::fill(int);
template void Crowd<3>::fill(int);
template void Crowd<2>::drain(int);
template void Crowd<3>::drain(int);

}  // namespace lusine::rigid
