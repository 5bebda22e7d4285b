#include "web/manifest.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "io/files.h"
#include "ir/reserves.h"
#include "runtime/playback.h"
#include "runtime/widgets.h"
#include "style/choices.h"
#include "style/palettes.h"
#include "units/vocabulary.h"
#include "web/parts.h"
#include "web/shown.h"

namespace lusine::web {
namespace {

using Json = nlohmann::json;

constexpr std::string_view pointer_prefix = "lusine.pointer.";

std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json describe(const units::Unit& unit) {
  Json powers = Json::array();
  for (const units::Ratio& power : unit.dimension.powers) powers.push_back(power.value());
  return {{"name", unit.name},
          {"factor", unit.factor},
          {"offset", unit.offset},
          {"dimension", powers},
          {"cycles", unit.cycles},
          {"angles", unit.angles},
          {"mayBeChange", unit.may_be_change}};
}

// Red in the lowest byte, then green, blue and opacity.
std::uint32_t packed(const style::Colour& colour) {
  std::uint32_t word = 0;
  for (const double share : {colour.opacity, colour.blue, colour.green, colour.red}) {
    word = word << 8 | static_cast<std::uint32_t>(std::lround(255 * share));
  }
  return word;
}

template <typename ColourAt>
Json palette(std::size_t size, const ColourAt& colour_at) {
  Json colours = Json::array();
  for (std::size_t at = 0; at < size; ++at) colours.push_back(packed(colour_at(at)));
  return colours;
}

Json describe(const style::ColourMap& map) {
  constexpr std::size_t shades = 256;
  return {{"colours", palette(shades, [&](std::size_t at) { return map.at(static_cast<double>(at) / (shades - 1)); })},
          {"diverges", map.diverges()}};
}

Json describe_style(const ir::Program& program) {
  const auto colour_of_text = [&](std::size_t at) {
    return style::find_colour(program.texts[at]).value_or(style::blank_colour);
  };
  Json described = {{"texts", palette(program.texts.size(), colour_of_text)},
                    {"distinct", palette(style::distinct_colours, style::distinct_colour)},
                    {"bodies", palette(style::distinct_colours, style::body_colour)},
                    {"line", packed(style::line_colour)},
                    {"maps", {{"", describe(style::ColourMap())}}},
                    {"visibility", style::usual_visibility},
                    {"coilTurns", style::coil_turns},
                    {"visibleAmplitude", style::visible_amplitude}};
  for (const ir::Widget& widget : program.interface.widgets) {
    const std::string name = runtime::text_property(program, widget, "colours");
    if (!described["maps"].contains(name)) described["maps"][name] = describe(style::ColourMap(name));
  }
  return described;
}

Json curve_colours() {
  const auto lightened = [](std::size_t at) { return mix(style::distinct_colour(at), style::rgb(0xffffff), 0.3); };
  return {{"light", palette(style::distinct_colours, style::distinct_colour)},
          {"dark", palette(style::distinct_colours, lightened)}};
}

Json describe(const ir::Format& format) {
  constexpr const char* kinds[] = {"boolean", "integer", "unsigned_integer", "real", "enumeration", "text"};
  return {{"kind", kinds[static_cast<int>(format.kind)]},
          {"shape", format.shape},
          {"unit", describe(format.unit)},
          {"scale", format.scale},
          {"choices", format.choices}};
}

Json describe(const ir::Quantity& quantity) {
  return {{"type", "quantity"},
          {"name", quantity.name},
          {"format", describe(quantity.format)},
          {"variables", quantity.variables}};
}

Json describe(const ir::Field& field, const ir::Collection& collection) {
  return {{"type", "column"},
          {"name", field.name},
          {"format", describe(field.format)},
          {"columns", field.columns},
          {"extent", collection.extent},
          {"rank", collection.rank},
          {"count", collection.count},
          {"spacing", collection.spacing},
          {"spacingUnit", describe(collection.spacing_unit)}};
}

Json describe(const ir::Property& property, const ir::Interface& interface) {
  if (const auto* quantity = std::get_if<ir::Quantity>(&property)) return describe(*quantity);
  if (const auto* column = std::get_if<ir::ColumnProperty>(&property)) {
    return describe(column->field, interface.collections[column->collection]);
  }
  const auto& constant = std::get<ir::Constant>(property);
  return {{"type", "constant"}, {"format", describe(constant.format)}, {"values", constant.values}};
}

Json describe(const ir::Widget& widget, const ir::Program& program) {
  Json described = {{"kind", widget.kind}, {"properties", Json::object()}};
  const auto reserved = ir::reserved_columns(program);
  for (const auto& [name, property] : widget.properties) {
    Json& one = described["properties"][name] = describe(property, program.interface);
    const auto* column = std::get_if<ir::ColumnProperty>(&property);
    if (column == nullptr) continue;
    const ir::VariableId count = program.interface.collections[column->collection].count;
    if (std::ranges::any_of(reserved, [&](const auto& entry) { return entry.second == count; })) one["grows"] = true;
  }
  if (!widget.ring) return described;
  const ir::Ring& ring = *widget.ring;
  described["ring"] = {{"capacity", ring.capacity}, {"every", ring.every}, {"fields", Json::object()}};
  for (const auto& [name, field] : ring.fields) {
    described["ring"]["fields"][name] = describe(field, ir::Collection{.extent = {ring.capacity, 1, 1}});
  }
  return described;
}

Json describe_setting(const ir::Program& program, const ir::Quantity& setting) {
  Json described = describe(setting);
  described["key"] = url_key(setting);
  described["structural"] = setting.structural;
  for (const ir::VariableId variable : setting.variables) {
    described["values"].push_back(program.variables[ir::at(variable)].initial * setting.format.scale);
  }
  return described;
}

Json describe(const ir::Fault& fault, const ir::Program& program) {
  Json described = {{"place", ""}, {"message", fault.message}, {"values", Json::array()}, {"refusal", fault.refusal}};
  for (const ir::Format& format : fault.values) described["values"].push_back(describe(format));
  if (fault.place.file >= 0 && program.sources) {
    // Only the file's name, since a page may be published.
    const std::string file = std::filesystem::path((*program.sources)[fault.place.file].name).filename().string();
    const syntax::Position position = syntax::position(*program.sources, fault.place);
    described["place"] = fmt::format("{}:{}:{}: ", file, position.line, position.column);
  }
  return described;
}

Json unit_table() {
  const units::Vocabulary known = units::vocabulary();
  Json table = {{"prefixes", known.prefixes}};
  for (const units::Vocabulary::Word& word : known.words) {
    table["units"].push_back(describe(word.unit));
    table["units"].back()["prefixed"] = word.prefixed;
  }
  return table;
}

bool loads(const ir::Block& block, const ir::Quantity& quantity) {
  bool found = false;
  ir::walk(block, [&](const ir::Instruction& instruction) {
    found |= instruction.op == ir::Op::load && std::ranges::count(quantity.variables, instruction.variable) > 0;
  });
  return found;
}

bool is_read(const ir::Program& program, const ir::Quantity& quantity) {
  bool found = loads(program.start, quantity) || loads(program.step, quantity) || loads(program.measure, quantity);
  for (const ir::Native& native : program.natives) {
    found |= std::ranges::count(native.quantities, quantity.variables, &ir::Quantity::variables) > 0;
  }
  return found;
}

void add_settings(Json& described, const ir::Program& program) {
  described["settings"] = Json::array();
  Json pointer;
  bool pointed = false;
  for (const ir::Quantity& quantity : program.interface.quantities) {
    if (quantity.name.starts_with(pointer_prefix)) {
      if (quantity.name.ends_with(".paused") && !loads(program.measure, quantity)) continue;
      pointer[quantity.name.substr(pointer_prefix.size())] = describe_setting(program, quantity);
      pointed |= is_read(program, quantity);
    } else if (quantity.setting && !ir::hidden(quantity)) {
      described["settings"].push_back(describe_setting(program, quantity));
    }
  }
  if (pointed) described["pointer"] = pointer;
}

Json describe_playback(const ir::Interface& interface) {
  const runtime::Playback playback = runtime::playback_of(interface);
  Json described = {{"otherwise", runtime::untimed_rate}};
  if (playback.rate != nullptr) described["rate"] = describe(*playback.rate, interface);
  if (playback.step != nullptr) described["step"] = describe(*playback.step);
  return described;
}

Json describe(const base::Files& files, const check::Source& source, const ir::Program& program) {
  Json described = {{"file", std::filesystem::path(source.path).filename().string()},
                    {"source", source.text},
                    {"precision", runtime::name(program.precision)},
                    {"takesSteps", program.takes_steps},
                    {"callsStop", program.calls_stop},
                    {"playback", describe_playback(program.interface)},
                    {"widgets", Json::array()},
                    {"texts", program.texts},
                    {"faults", Json::array()},
                    {"pictures", pictures(files, source, program)},
                    {"style", describe_style(program)},
                    {"units", unit_table()}};
  add_settings(described, program);
  for (const ir::Widget& widget : shown_widgets(program)) {
    described["widgets"].push_back(describe(widget, program));
  }
  for (const ir::Fault& fault : program.faults) described["faults"].push_back(describe(fault, program));
  for (const ir::Native& call : program.natives)
    described["faults"].push_back(describe(ir::Fault{.place = call.place, .refusal = true}, program));
  return described;
}

Json describe(const Recording& recording) {
  return {{"format", frame_format},
          {"data", base64(recording.frames)},
          {"stride", recording.stride},
          {"rate", recording.rate},
          {"coarse", recording.coarse}};
}

Json describe(const ProofPage& page) {
  Json trials = Json::array();
  for (const runtime::Trial& trial : page.proof->trials) {
    Json checks = Json::array();
    for (const runtime::Check& check : trial.checks) {
      checks.push_back({{"label", check.label},
                        {"measured", check.measured},
                        {"expected", check.expected},
                        {"tolerance", check.tolerance},
                        {"unit", describe(check.unit)},
                        {"pass", check.pass}});
    }
    trials.push_back({{"set", trial.set},
                      {"failure", trial.failure},
                      {"pass", trial.pass()},
                      {"checks", checks},
                      {"steps", trial.steps},
                      {"repeatable", page.repeats.at(trials.size()).has_value()}});
  }
  return {{"name", page.proof->name}, {"page", page.file}, {"trials", trials}};
}

// A page needs one at most, so each is compressed apart.
Json describe_repeats(const Manifest& manifest, const ProofPage& page) {
  Json repeats = Json::array();
  for (const std::optional<Repeat>& repeat : page.repeats) {
    Json& packed = repeats.emplace_back();
    if (!repeat) continue;
    Json run = {{"program", describe(*io::or_disk(manifest.files), *manifest.source, *repeat->program)},
                {"wasm", base64(repeat->wasm)}};
    run["program"]["links"] = manifest.links;
    packed = base64(deflate(text_of(run)));
  }
  return repeats;
}

bool needs_rigid_module(const Manifest& manifest) {
  const auto calls = [](const std::optional<Repeat>& repeat) { return repeat && !repeat->program->natives.empty(); };
  return (!manifest.wasm.empty() && !manifest.built->program->natives.empty()) ||
         (manifest.proof && std::ranges::any_of(manifest.proof->repeats, calls));
}

}  // namespace

std::string why_not_gpu(const Manifest& manifest) {
  return manifest.built->native + (manifest.unlive.empty() ? "" : " ") + manifest.unlive;
}

std::string manifest_json(const Manifest& manifest) {
  Json all = {{"title", manifest.title}, {"diagnostics", manifest.diagnostics}, {"curveColours", curve_colours()}};
  if (const Build* built = manifest.built) {
    all["program"] = describe(*io::or_disk(manifest.files), *manifest.source, *built->program);
    all["program"]["links"] = manifest.links;
    // They are for the author, and name files by their paths, so a page that may be published has none.
    for (const syntax::Diagnostic& warning : built->program->warnings) {
      if (manifest.revision) all["warnings"].push_back(syntax::render(*built->program->sources, warning));
    }
    if (built->plan.empty()) {
      all["native"] = why_not_gpu(manifest);
    } else {
      all["plan"] = Json::parse(built->plan);
    }
  }
  if (!manifest.wasm.empty()) all["wasm"] = base64(manifest.wasm);
  if (needs_rigid_module(manifest)) all["rigid"] = base64(rigid_module());
  if (manifest.recording) all["recording"] = describe(*manifest.recording);
  if (manifest.revision) all["revision"] = *manifest.revision;
  if (manifest.proof) all["proof"] = describe(*manifest.proof);
  if (manifest.proof) all["repeats"] = describe_repeats(manifest, *manifest.proof);
  if (manifest.speed != 1) all["speed"] = manifest.speed;
  if (manifest.index) {
    all["index"] = Json::array();
    for (const ProofPage& page : *manifest.index) all["index"].push_back(describe(page));
  }
  return text_of(all);
}

}  // namespace lusine::web
