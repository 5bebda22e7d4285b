// Programs for the tests of pages.
#pragma once

#include <string>

#include "web/subject.h"

namespace lusine::web {

inline Subject subject_of(std::string text) { return {.source = {.path = "test.lus", .text = std::move(text)}}; }

inline constexpr const char* counting_program = R"(
  host struct { int count = 3; float<s> dt = 0.1 s; } settings;
  struct bead { float<m> position; float<m> size; };
  table<bead> beads(rows = settings.count);
  output table<lusine.widget> panels = { lusine.particles { { position = beads.position, radius = beads.size } } };
  void main() { beads.position += 1 m; }
)";

inline bool holds(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

}  // namespace lusine::web
