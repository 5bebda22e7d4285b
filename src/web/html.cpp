#include "web/html.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/embedded.h"
#include "runtime/widgets.h"
#include "web/shown.h"

namespace lusine::web {

std::span<const base::EmbeddedFile> bundled_files();

namespace {

// The policy keeps a page from asking anything of anyone but its own server.
constexpr std::string_view skeleton = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; worker-src blob:; style-src 'unsafe-inline'; img-src data:; connect-src {connect}">
<title>Lusine</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="manifest">{manifest}</script>
<script>{formulas}
{page}</script>
</body>
</html>
)";

std::string_view bundled(std::string_view name) {
  return std::ranges::find(bundled_files(), name, &base::EmbeddedFile::path)->bytes;
}

// With no `<` in it, nothing that a program says can end its element.
std::string inert(std::string_view json) {
  std::string text;
  text.reserve(json.size());
  for (const char letter : json) letter == '<' ? text += "\\u003c" : text += letter;
  return text;
}

bool has_formulas(const ir::Program& program) {
  return std::ranges::any_of(program.interface.widgets, [&](const ir::Widget& widget) {
    return runtime::text_property(program, widget, "body").find('$') != std::string::npos;
  });
}

// The kinds are those of page/src/widgets/scene_kinds.ts.
bool has_scenes(const ir::Program& program) {
  constexpr std::string_view kinds[] = {"field", "lines", "particles", "scene", "solids", "surface", "volume"};
  return std::ranges::any_of(shown_widgets(program),
                             [&](const ir::Widget& widget) { return std::ranges::count(kinds, widget.kind) > 0; });
}

}  // namespace

std::string title_of(const check::Source& source, const Build* built) {
  if (built != nullptr && !built->program->interface.name.empty()) return built->program->interface.name;
  return std::filesystem::path(source.path).stem().string();
}

std::string html(const Manifest& manifest) {
  const bool formulas = manifest.built != nullptr && has_formulas(*manifest.built->program);
  const bool scenes = manifest.built != nullptr && has_scenes(*manifest.built->program);
  return fmt::format(fmt::runtime(skeleton), fmt::arg("connect", manifest.revision ? "'self'" : "'none'"),
                     fmt::arg("style", bundled("style.css")), fmt::arg("manifest", inert(manifest_json(manifest))),
                     fmt::arg("formulas", formulas ? bundled("formulas.js") : ""),
                     fmt::arg("page", bundled(scenes ? "scenes.js" : "page.js")));
}

}  // namespace lusine::web
