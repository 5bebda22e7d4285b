#include "chain/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/errors.h"

namespace lusine::chain {
namespace {

// The most masses that are drawn, that each have a curve, and whose modes' energies are shown.
constexpr std::size_t most_drawn = 40;
constexpr std::size_t most_traced = draw::distinct_colours;
constexpr std::size_t most_modal = 256;

// A run of more steps, or of more swings, would take days.
constexpr double most_steps = 1e13;

// Masses times the integrator's steps in one of the program's, which Ctrl-C has to wait for.
constexpr double most_work = 1e7;

// A page with no duration stops here, in the chain's shortest periods.
constexpr double endless = 1e9;

// The greatest of 1, 2 or 5 times a power of ten that is not above the value.
double round_down(double value) {
  const int power = static_cast<int>(std::floor(std::log10(value)));
  const double lead = value / std::pow(10, power);
  return std::stod(fmt::format("{}e{}", lead >= 5 ? 5 : lead >= 2 ? 2 : 1, power));
}

// The sizes of the motion, from which the defaults follow.
struct Scales {
  double highest = 0;    // The highest frequency of small swings.
  double period = 0;     // About the shortest, allowing for the stiffening of nonlinear springs.
  double amplitude = 0;  // Of the start.
  double stretch = 0;    // About the most that a spring will see.
  double pace = 1;       // Simulated seconds in each second of playing.
};

Scales scales_of(const Experiment& experiment) {
  const Chain& chain = experiment.chain;
  Scales scales{.highest = highest_frequency(chain)};
  for (const double x : experiment.start) scales.amplitude = std::max(scales.amplitude, std::abs(x));
  if (scales.amplitude == 0) scales.amplitude = 1;

  double stiffening = 1;
  double twice_energy = 0;
  for (std::size_t index = 0; const double stretch : stretches(chain, experiment.start)) {
    const double stiffness = chain.spring(index++);
    const double more = 2 * std::abs(experiment.cubic * stretch) + 3 * experiment.quartic * stretch * stretch;
    stiffening = std::max(stiffening, 1 + more / stiffness);
    twice_energy += stiffness * stretch * stretch;
  }
  const double all_in_one = std::sqrt(twice_energy / std::ranges::min(chain.springs));
  scales.stretch = std::clamp(all_in_one, scales.amplitude, 2.5 * scales.amplitude);

  const double rate = scales.highest > 0 ? scales.highest : std::sqrt(chain.spring(0) / chain.mass(0));
  scales.period = 2 * std::numbers::pi / rate / std::sqrt(stiffening);
  constexpr double range = 1e100;
  if (!(scales.period > 1 / range && scales.period < range && twice_energy < range * range)) {
    throw Refusal("the displacements, masses and stiffnesses are too far apart in size to compute with");
  }
  // Real time, if the eye can follow it.
  if (scales.period < 0.2 || scales.period > 20) scales.pace = round_down(scales.period / 1.5);
  return scales;
}

struct Timing {
  double duration = 0;
  double dt = 0;
  double interval = 0;  // Of the program's step.
};

Timing timing_of(const Experiment& experiment, const Scales& scales, Purpose purpose) {
  // A whole number for each frame of a film, and more than a page has frames.
  constexpr double ticks_a_second = 100;
  Timing timing{
      .duration = experiment.duration.value_or(purpose == Purpose::page ? endless * scales.period : 20 * scales.pace),
      .dt = experiment.dt.value_or(round_down(scales.period / 200)),
      .interval = scales.pace / ticks_a_second / std::ceil(1 / std::clamp(experiment.speed, 1e-3, 1.0))};
  // A short run still gives smooth curves.
  while (purpose == Purpose::pictures && timing.duration > 0 && timing.duration < 200 * timing.interval) {
    timing.interval /= 2;
  }
  if (purpose == Purpose::table) timing.interval = experiment.interval.value_or(round_down(scales.period / 30));
  const double step = experiment.adaptive() ? scales.period / 200 : timing.dt;
  if (purpose != Purpose::table) {
    const double steps = std::clamp(most_work / static_cast<double>(experiment.chain.count), 1.0, 1e6);
    while (timing.interval > steps * step) timing.interval /= 2;
  }
  const double shortest = std::min(step, timing.interval);
  if ((experiment.duration || purpose != Purpose::page) && timing.duration > most_steps * shortest) {
    throw Refusal(fmt::format("a duration of {:g} s in steps of {:g} s needs more than {:g} steps", timing.duration,
                              shortest, most_steps));
  }
  return timing;
}

// With an exponent, it is neither taken for an int nor for a number with a point between thousands.
std::string literal(double value) {
  std::string text = fmt::format("{}", value);
  return text.find('e') == std::string::npos ? text + "e0" : text;
}

std::string literal(const draw::Colour& colour) {
  return fmt::format("({:.3f}, {:.3f}, {:.3f})", colour.red, colour.green, colour.blue);
}

std::string literal(const std::string& text) {
  std::string quoted = "\"";
  for (const char byte : text) {
    if (byte == '"' || byte == '\\' || byte == '\n') quoted += '\\';
    quoted += byte == '\n' ? 'n' : byte;
  }
  return quoted + '"';
}

std::string settings_of(const Experiment& experiment, const Scales& scales, const Timing& timing) {
  // The one tolerance serves for positions and velocities, so it follows the smaller.
  const double size = scales.amplitude * std::min(1.0, 2 * std::numbers::pi / scales.period);
  const Look& look = experiment.look;
  return fmt::format(
      "host struct {{\n"
      "  lusine.integrator.methods method = lusine.integrator.methods.{};\n"
      "  float<s> dt = {} s; float rtol = {}; float atol = {};\n"
      "  shapes mass_shape = shapes.{}; float mass_size = {}; vector<float, 3> mass_colour = {};\n"
      "  styles spring_style = styles.{}; float spring_width = {}; vector<float, 3> spring_colour = {};\n"
      "}} settings;\n",
      experiment.method, literal(timing.dt), literal(experiment.rtol),
      literal(experiment.atol.value_or(round_down(1e-3 * experiment.rtol * size))), look.mass_shape,
      literal(look.mass_size), literal(look.mass_colour), look.spring_style, literal(look.spring_width),
      literal(look.spring_colour));
}

bool shows_modes(const Chain& chain, Purpose purpose) { return purpose == Purpose::page && chain.count <= most_modal; }

std::string constants_of(const Experiment& experiment, const Scales& scales, const Timing& timing, Purpose purpose) {
  const Chain& chain = experiment.chain;
  const bool live = purpose == Purpose::page;
  std::string ends(ends_names[static_cast<std::size_t>(chain.ends)]);
  std::ranges::replace(ends, '-', '_');
  const double rate = scales.pace / timing.interval;
  const std::string pace = scales.pace == 1
                               ? "At 1× it plays in real time."
                               : fmt::format("At 1× it plays {:g} s of the motion each second.", scales.pace);
  const double between_samples = std::min(scales.period / 50, timing.duration / 200);
  return fmt::format(
      "const given = {{\n"
      "  ends = lusine.chain.ends.{}, cubic = {} N/m2, quartic = {} N/m3, highest = {} rad/s,\n"
      "  duration = {} s, interval = {} s, first_step = {}, max_dt = {} s, every = {}, rate = {},\n"
      "  live = {}, drawn = {}, outlined = {}, modal = {}, spacing = {} m, background = {},\n"
      "  pace = {},\n"
      "}};\n",
      ends, literal(experiment.cubic), literal(experiment.quartic), literal(scales.highest), literal(timing.duration),
      literal(timing.interval), experiment.dt.has_value(),
      // An adaptive step across a chain at rest would run far ahead of the reader's pointer.
      literal(live ? scales.period / 20 : 0), static_cast<int>(std::clamp(between_samples / timing.interval, 1.0, 1e6)),
      literal(rate), live, chain.count <= most_drawn, chain.count > most_traced, shows_modes(chain, purpose),
      literal(experiment.spacing.value_or(1.5 * scales.stretch)), literal(experiment.look.background), literal(pace));
}

// Of a long chain, a few masses that are evenly spread.
std::string traces_of(std::size_t count) {
  const std::size_t curves = count <= most_traced ? count : 5;
  std::string list;
  for (std::size_t curve = 0; curve < curves; ++curve) {
    const std::size_t site = curve == 0 ? 0 : curve * (count - 1) / (curves - 1);
    list += fmt::format("trace({}, \"mass {}\"), ", site, site + 1);
  }
  return fmt::format("auto traces() {{ return {{ {}}}; }}\n", list);
}

}  // namespace

Program::Program(const Experiment& experiment, Purpose purpose)
    : source_{.path = "chain", .text = std::string(embedded_program().front().bytes)} {
  const Chain& chain = experiment.chain;
  const Scales scales = scales_of(experiment);
  const Timing timing = timing_of(experiment, scales, purpose);
  steps_ = static_cast<std::int64_t>(std::min(std::ceil(timing.duration / timing.interval), most_steps));
  source_.text += settings_of(experiment, scales, timing);
  source_.text += constants_of(experiment, scales, timing, purpose);
  source_.text += traces_of(chain.count);
  add_table("float<m>", "initial", experiment.start);
  add_property("masses", "kg", chain.masses);
  add_property("stiffnesses", "N/m", chain.springs);
  if (shows_modes(chain, purpose)) add_modes(chain);
}

void Program::add_table(std::string_view type, std::string_view name, std::span<const double> values) {
  std::string text = "value\n";
  for (const double value : values) text.append(literal(value)).push_back('\n');
  const std::string path = fmt::format("{}.csv", name);
  tables_->add(path, std::move(text));
  source_.text += fmt::format("input table<{}> {}(file = \"{}\");\n", type, name, path);
}

// One value for all is no column, so that a uniform chain reads nothing but its state.
void Program::add_property(std::string_view name, std::string_view unit, std::span<const double> values) {
  const bool one = values.size() == 1;
  const std::string result = one ? fmt::format("{} {}", literal(values[0]), unit) : fmt::format("listed_{}", name);
  if (!one) add_table(fmt::format("float<{}>", unit), result, values);
  source_.text += fmt::format("auto {}() {{ return {}; }}\n", name, result);
}

void Program::add_modes(const Chain& chain) {
  std::vector<double> parts;
  for (const std::vector<double>& shape : mode_shapes(chain, 0, chain.count)) {
    parts.insert(parts.end(), shape.begin(), shape.end());
  }
  add_table("float<rad/s>", "frequencies", frequencies(chain));
  add_table("float", "mode_shapes", parts);
}

}  // namespace lusine::chain
