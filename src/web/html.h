// A page as one file of HTML, which needs nothing else.
#pragma once

#include <string>

#include "web/manifest.h"

namespace lusine::web {

// The program's name, or else its file's.
std::string title_of(const check::Source& source, const Build* built);

// Throws as manifest_json does.
std::string html(const Manifest& manifest);

}  // namespace lusine::web
