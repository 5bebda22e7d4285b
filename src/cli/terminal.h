// Text for people at a terminal: colour where it is welcome, and columns that line up.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lusine::cli {

enum class Style : std::uint8_t { plain, strong, faint, good, bad };

// For standard output. Control characters become spaces, so a program's text cannot command the terminal.
std::string styled(std::string_view text, Style style);

struct Cell {
  std::string text;
  Style style = Style::plain;
};

using Row = std::vector<Cell>;

// Indented lines. A row's last cell takes no part in setting the widths.
std::string columns(const std::vector<Row>& rows);

// "1 step", "2 steps"
std::string counted(std::int64_t count, std::string_view noun);

// "350 µs", "1.2 s", "3 min 20 s"
std::string duration(double seconds);

}  // namespace lusine::cli
