#include "draw/axes.h"

namespace lusine::draw {
namespace {

constexpr double rule_width = 0.8;
constexpr double tick_length = 4;
constexpr double label_gap = 7;
constexpr double axis_title_size = 12;
constexpr Colour grid_colour = rgb(0xe6e6e6);

double length_of(const Tick& tick) { return tick.label.empty() ? tick_length / 2 : tick_length; }

Ruler upright_ruler(const Scale& scale, double height) { return scale.ruler(static_cast<int>(height / 28)); }

double widest_label(Canvas& canvas, const Ruler& ruler) {
  double widest = 0;
  for (const Tick& tick : ruler.ticks) widest = std::max(widest, canvas.text_width(tick.label));
  return widest;
}

// `side` is -1 for a ruler to the left of `x`, and 1 for one to its right.
void draw_upright_ruler(Canvas& canvas, const Ruler& ruler, double x, double top, double bottom, double side) {
  for (const Tick& tick : ruler.ticks) {
    const double y = bottom + tick.share * (top - bottom);
    canvas.line({x, y}, {x + side * length_of(tick), y}, ink, rule_width);
    canvas.text(tick.label, {x + side * label_gap, y}, {.align = (1 - side) / 2});
  }
  const double title_x = x + side * (label_gap + widest_label(canvas, ruler) + axis_title_size);
  canvas.text(ruler.title, {title_x, (top + bottom) / 2},
              {.size = axis_title_size, .upward = true, .room = bottom - top + 70});
}

}  // namespace

void take_title(Canvas& canvas, Box& room, const std::string& title, const std::string& caption) {
  if (title.empty() && caption.empty()) return;
  constexpr double height = 22;
  const double y = room.top + 8;
  const double caption_width = canvas.text_width(caption, axis_title_size);
  canvas.text(title, {room.left, y}, {.size = 14, .align = 0, .room = room.width() - caption_width - 12});
  canvas.text(caption, {room.right, y}, {.size = axis_title_size, .align = 1, .colour = faint_ink});
  room.top += height;
}

void take_legend(Canvas& canvas, Box& room, std::span<const LegendEntry> entries) {
  if (entries.empty()) return;
  constexpr double row_height = 17;
  constexpr double sample_width = 18;
  constexpr double gap = 5;
  const double longest = room.width() / 2;
  double x = room.left;
  for (const LegendEntry& entry : entries) {
    const double width = sample_width + gap + std::min(canvas.text_width(entry.label), longest);
    if (x + width > room.right) {
      x = room.left;
      room.top += row_height;
    }
    const double y = room.top + row_height / 2;
    if (entry.line) {
      canvas.line({x, y}, {x + sample_width, y}, entry.colour, 2);
    } else {
      canvas.disc({x + sample_width - 4, y}, 3.5, entry.colour);
    }
    canvas.text(entry.label, {x + sample_width + gap, y}, {.align = 0, .room = longest});
    x += width + 3 * gap;
  }
  room.top += row_height + gap;
}

void draw_colour_bar(Canvas& canvas, double left, double top, double bottom, const Scale& scale, const ColourMap& map) {
  const Box bar{left + 12, top, left + 24, bottom};
  Image strip(1, 256);
  for (int y = 0; y < strip.height; ++y) strip.at(0, y) = pack(map.at(1 - y / (strip.height - 1.0)));
  canvas.image(strip, bar, true);
  draw_border(canvas, bar);
  draw_upright_ruler(canvas, upright_ruler(scale, bar.height()), bar.right, top, bottom, 1);
}

double left_ruler_width(Canvas& canvas, const Scale& scale, double height) {
  // Never less than ordinary labels need, so that the plots of a figure line up.
  constexpr double usual_label = 36;
  return label_gap + std::max(widest_label(canvas, upright_ruler(scale, height)), usual_label) + 1.5 * axis_title_size;
}

void draw_bottom_ruler(Canvas& canvas, const Box& plot, const Scale& scale, bool grid) {
  int most = static_cast<int>(plot.width() / 50);
  Ruler ruler = scale.ruler(most);
  while (most > 3 && static_cast<double>(most) * (widest_label(canvas, ruler) + 12) > plot.width()) {
    ruler = scale.ruler(--most);
  }
  for (const Tick& tick : ruler.ticks) {
    const double x = plot.left + tick.share * plot.width();
    if (grid && !tick.label.empty()) canvas.line({x, plot.top}, {x, plot.bottom}, grid_colour, rule_width);
    canvas.line({x, plot.bottom}, {x, plot.bottom + length_of(tick)}, ink, rule_width);
    canvas.text(tick.label, {x, plot.bottom + label_gap + 6});
  }
  canvas.text(ruler.title, {plot.centre().x, plot.bottom + bottom_ruler_height - 7},
              {.size = axis_title_size, .room = plot.width() + 70});
}

void draw_left_ruler(Canvas& canvas, const Box& plot, const Scale& scale, bool grid) {
  const Ruler ruler = upright_ruler(scale, plot.height());
  for (const Tick& tick : ruler.ticks) {
    const double y = plot.bottom - tick.share * plot.height();
    if (grid && !tick.label.empty()) canvas.line({plot.left, y}, {plot.right, y}, grid_colour, rule_width);
  }
  draw_upright_ruler(canvas, ruler, plot.left, plot.top, plot.bottom, -1);
}

void draw_border(Canvas& canvas, const Box& plot) { canvas.outline(plot, ink, rule_width); }

}  // namespace lusine::draw
