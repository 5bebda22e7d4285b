#include "web/shown.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.h"
#include "base/errors.h"
#include "io/files.h"
#include "runtime/widgets.h"

namespace lusine::web {
namespace {

constexpr std::int32_t most_lamps = 16;
constexpr std::size_t most_values = 48;
constexpr std::size_t picture_size_limit = 16 * io::megabyte;

// The field's name gains its collection's, as if the program had written it in a widget.
ir::ColumnProperty column_of(const ir::Interface& interface, std::size_t collection, ir::Field field) {
  field.name = interface.collections[collection].name + "." + field.name;
  return {collection, std::move(field)};
}

bool is_real(const ir::Field& field, std::size_t least, std::size_t most) {
  const std::size_t count = runtime::components(field.format);
  return field.format.kind == ir::Kind::real && field.format.shape.size() <= 1 && count >= least && count <= most;
}

// A lattice of nothing but a few colours is a row of signals and not a picture.
bool is_lamps(const ir::Collection& lattice) {
  const auto [across, down, deep] = lattice.extent;
  return lattice.fields.size() == 1 && deep == 1 && (down == 1 || std::max(across, down) <= most_lamps);
}

// Whether the collection is a lattice that colours itself.
bool add_colours(std::vector<ir::Widget>& widgets, const ir::Interface& interface, std::size_t index) {
  const ir::Collection& lattice = interface.collections[index];
  const auto colour = std::ranges::find(lattice.fields, "colour", &ir::Field::name);
  if (lattice.rank == 0 || colour == lattice.fields.end() || !is_real(*colour, 3, 4)) return false;
  widgets.push_back({.kind = is_lamps(lattice) ? "lamps" : "field",
                     .properties = {{"colour", column_of(interface, index, *colour)}}});
  return true;
}

void add_likely_view(std::vector<ir::Widget>& widgets, const ir::Interface& interface, std::size_t index) {
  const ir::Collection& collection = interface.collections[index];
  const auto field = std::ranges::find_if(collection.fields, [&](const ir::Field& one) {
    return collection.rank > 0 ? is_real(one, 1, 3) : one.name == "position" && is_real(one, 1, 3);
  });
  if (field == collection.fields.end()) return;
  widgets.push_back(
      {.kind = collection.rank > 0 ? "field" : "particles",
       .properties = {{collection.rank > 0 ? "quantity" : "position", column_of(interface, index, *field)}}});
}

void add_values(std::vector<ir::Widget>& widgets, const ir::Interface& interface) {
  std::size_t count = 0;
  for (const ir::Quantity& quantity : interface.quantities) {
    if (quantity.setting || ir::hidden(quantity) || ++count > most_values) continue;
    widgets.push_back({.kind = "value", .properties = {{"quantity", quantity}}});
  }
}

std::filesystem::path beside(const check::Source& source, const std::string& name) {
  return (std::filesystem::path(source.path).parent_path() / name).lexically_normal();
}

std::string read_picture(const base::Files& files, const check::Source& source, const std::filesystem::path& path) {
  const auto built_in = source.embedded ? base::embedded(path.string()) : std::nullopt;
  const std::string bytes = built_in ? std::string(*built_in) : files.read(path, picture_size_limit);
  const bool png = bytes.starts_with("\x89PNG\r\n");
  if (!png && !bytes.starts_with("\xff\xd8\xff")) {
    throw Refusal(fmt::format("the background `{}` is neither a PNG nor a JPEG picture", path.string()));
  }
  return fmt::format("data:image/{};base64,{}", png ? "png" : "jpeg", base64(bytes));
}

}  // namespace

std::vector<ir::Widget> shown_widgets(const ir::Program& program) {
  const ir::Interface& interface = program.interface;
  std::vector<ir::Widget> widgets = interface.widgets;
  const bool bare = std::ranges::all_of(
      widgets, [](const ir::Widget& widget) { return widget.kind == "prose" || !widget.properties.contains("panel"); });
  for (std::size_t index = 0; index < interface.collections.size(); ++index) {
    const std::string& name = interface.collections[index].name;
    if (name.empty() || name.starts_with("lusine.")) continue;
    if (!add_colours(widgets, interface, index) && bare) add_likely_view(widgets, interface, index);
  }
  if (bare) add_values(widgets, interface);
  return widgets;
}

std::string url_key(const ir::Quantity& setting) {
  constexpr std::string_view usual = "settings.";
  return setting.name.substr(setting.name.starts_with(usual) ? usual.size() : 0);
}

std::map<std::string, std::filesystem::path> picture_paths(const check::Source& source, const ir::Program& program) {
  std::map<std::string, std::filesystem::path> paths;
  for (const ir::Widget& widget : program.interface.widgets) {
    const std::string name = runtime::text_property(program, widget, "background");
    if (!name.empty()) paths[name] = beside(source, name);
  }
  return paths;
}

std::map<std::string, std::filesystem::path> linked_programs(const check::Source& source, const ir::Program& program) {
  std::map<std::string, std::filesystem::path> paths;
  for (const ir::Widget& widget : program.interface.widgets) {
    const std::string body = runtime::text_property(program, widget, "body");
    for (std::size_t at = body.find("]("); at != std::string::npos; at = body.find("](", at + 1)) {
      const std::string address = body.substr(at + 2, body.find(')', at) - at - 2);
      if (address.ends_with(".lus")) paths[address] = beside(source, address);
    }
  }
  return paths;
}

std::map<std::string, std::string> pictures(const base::Files& files, const check::Source& source,
                                            const ir::Program& program) {
  std::map<std::string, std::string> addresses;
  for (const auto& [name, path] : picture_paths(source, program)) addresses[name] = read_picture(files, source, path);
  return addresses;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::string_view group = bytes.substr(first, 3);
    std::uint32_t bits = 0;
    for (std::size_t at = 0; at < group.size(); ++at) bits |= static_cast<std::uint8_t>(group[at]) << (16 - 8 * at);
    for (std::size_t at = 0; at < 4; ++at) text += at <= group.size() ? digits[(bits >> (18 - 6 * at)) & 63] : '=';
  }
  return text;
}

}  // namespace lusine::web
