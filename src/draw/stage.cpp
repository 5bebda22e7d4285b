#include "draw/stage.h"

#include "draw/axes.h"
#include "draw/layers.h"
#include "draw/view.h"

namespace lusine::draw {
namespace {

constexpr Colour floor_colour = rgb(0xd8d2c6);
// Fixed, so that a frame that follows something does not jump as its labels change.
constexpr double side_margin = 66;

Scale space_scale(const Scene& scene, const View& view, int axis) {
  return {{.name = std::string(1, "xyz"[axis]), .unit = scene.unit}, view.space[axis]};
}

double bars_width(const Scene& scene) {
  const auto has_bar = [](const Layer& layer) { return layer.colouring.has_bar(); };
  return colour_bar_width * static_cast<double>(std::ranges::count_if(scene.layers, has_bar));
}

std::vector<LegendEntry> legend_of(const Scene& scene) {
  std::vector<LegendEntry> entries;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    const Layer& layer = scene.layers[i];
    const std::vector<std::string>& key = layer.colouring.key;
    for (std::size_t k = 0; k < std::min(key.size(), distinct_colours); ++k) {
      entries.push_back({key[k], distinct_colour(k), false});
    }
    const std::optional<Colour> colour = plain_colour(scene, i);
    if (colour && !layer.label.empty())
      entries.push_back({layer.label, *colour, std::holds_alternative<Lines>(layer.shape)});
  }
  return entries;
}

// It covers the box, keeping its proportions.
void draw_background(Canvas& canvas, const Box& box, const Image& image) {
  const Canvas::Clip clip(canvas, box);
  const double scale = std::max(box.width() / image.width, box.height() / image.height);
  canvas.image(image, box_around(box.centre(), scale * image.width, scale * image.height), true);
}

void draw_floor(Canvas& canvas, const View& view, const Scene& scene) {
  const Canvas::Clip clip(canvas, view.box);
  const double level = view.place({view.space[0].middle(), *scene.floor}).y;
  if (!std::isfinite(level)) return;
  if (!scene.background) canvas.fill({view.box.left, level, view.box.right, view.box.bottom}, floor_colour);
  canvas.line({view.box.left, level + 0.6}, {view.box.right, level + 0.6}, faint_ink, 1.2);
}

void draw_flat_stage(Canvas& canvas, const View& view, const Scene& scene, const SceneBounds& bounds) {
  if (scene.background) draw_background(canvas, view.box, *scene.background);
  if (scene.floor) draw_floor(canvas, view, scene);
  draw_layers(canvas, view, scene, bounds);
  draw_bottom_ruler(canvas, view.box, space_scale(scene, view, 0), false);
  if (scene.dimensions == 2) draw_left_ruler(canvas, view.box, space_scale(scene, view, 1), false);
  draw_border(canvas, view.box);
}

// The box around a deep scene. Its points are given as shares of the way along each axis.
class Cage {
 public:
  Cage(Canvas& canvas, const View& view, const Scene& scene) : canvas_(canvas), view_(view), scene_(scene) {}

  void draw() const {
    const Colour wall = faded(rgb(0xf3f3f3), scene_.background ? 0.25 : 1);
    draw_pane({}, x, y, wall);
    draw_pane({}, y, z, wall);
    draw_pane({}, z, x, wall);
    if (scene_.floor) {
      const double level = (*scene_.floor - view_.space[1].low) / view_.space[1].span();
      if (level >= 0 && level <= 1) draw_pane(level * y, z, x, floor_colour);
    }
    draw_axis(0, z, z);
    draw_axis(1, z, -1 * x);
    draw_axis(2, x, x);
  }

 private:
  static constexpr Point x{1, 0, 0};
  static constexpr Point y{0, 1, 0};
  static constexpr Point z{0, 0, 1};

  Point place(const Point& shares) const {
    const auto along = [&](int axis, double share) { return view_.space[axis].low + share * view_.space[axis].span(); };
    const Point point = view_.place({along(0, shares.x), along(1, shares.y), along(2, shares.z)});
    return {point.x, point.y};
  }

  void draw_pane(const Point& corner, const Point& u, const Point& v, const Colour& colour) const {
    const std::array rim{place(corner), place(corner + u), place(corner + u + v), place(corner + v), place(corner)};
    canvas_.triangles(std::array{rim[0], rim[1], rim[2], rim[0], rim[2], rim[3]}, colour);
    canvas_.path(rim, faded(ink, 0.25), 0.7);
  }

  // Along the edge from `corner`, labelled on the side `outward`, with grid lines on the two panes that it runs in.
  void draw_axis(int axis, const Point& corner, const Point& outward) const {
    const std::array directions{x, y, z};
    const Point along = directions[axis];
    const double span = length(place(along) - place({}));
    const Ruler ruler = space_scale(scene_, view_, axis).ruler(static_cast<int>(span / 38));
    const Point turned = view_.turn(outward);
    const Point away = 1 / std::hypot(turned.x, turned.y) * Point{turned.x, turned.y};
    const double align = away.x < 0 ? 1 : 0;
    const bool halo = scene_.background != nullptr;
    canvas_.line(place(corner), place(corner + along), ink, 0.8);
    if (span < 30) return;
    double widest = 0;
    for (const Tick& tick : ruler.ticks) {
      const Point level = tick.share * along;
      canvas_.path(std::array{place(level + directions[(axis + 1) % 3]), place(level),
                              place(level + directions[(axis + 2) % 3])},
                   faded(ink, 0.1), 0.7);
      const Point foot = place(corner + level);
      canvas_.line(foot, foot + 4 * away, ink, 0.8);
      canvas_.text(tick.label, foot + 7 * away + Point{0, axis == 1 ? 0.0 : 5.0},
                   {.size = 10, .align = align, .halo = halo});
      widest = std::max(widest, canvas_.text_width(tick.label, 10));
    }
    const Point middle =
        place(corner + 0.5 * along) + Point{std::copysign(widest + 16, away.x), axis == 1 ? 0.0 : 24.0};
    canvas_.text(ruler.title, middle,
                 {.size = 12, .align = axis == 1 ? 0.5 : align, .upward = axis == 1, .halo = halo});
  }

  Canvas& canvas_;
  const View& view_;
  const Scene& scene_;
};

}  // namespace

double scene_height(const Scene& scene, const SceneBounds& bounds, double width) {
  constexpr double surroundings = 90;
  const double across = width - side_margin - bars_width(scene);
  return surroundings + std::clamp(across * aspect_of(scene, bounds), 120.0, scene.dimensions == 1 ? 240.0 : 470.0);
}

void draw_scene(Canvas& canvas, Box room, const Scene& scene, const SceneBounds& bounds, const std::string& caption) {
  if (scene.dimensions == 2) room.left += side_margin;
  take_title(canvas, room, scene.title, caption);
  take_legend(canvas, room, legend_of(scene));
  room.right -= bars_width(scene);
  const Box whole = room;
  room.bottom -= bottom_ruler_height;
  if (scene.dimensions == 3) room = {room.left + side_margin - 10, room.top + 4, room.right - 40, room.bottom + 10};
  const View view = fit_view(scene, bounds, room);
  if (view.deep) {
    if (scene.background) draw_background(canvas, whole, *scene.background);
    Cage(canvas, view, scene).draw();
    draw_layers(canvas, view, scene, bounds);
  } else {
    draw_flat_stage(canvas, view, scene, bounds);
  }
  const Box bars = box_around(view.box.centre(), 0, std::max(view.box.height() * (view.deep ? 0.7 : 1), 110.0));
  double left = view.deep ? whole.right : view.box.right;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    const Colouring& colouring = scene.layers[i].colouring;
    if (!colouring.has_bar()) continue;
    draw_colour_bar(canvas, left, bars.top, bars.bottom, colour_scale(scene, bounds, i), colouring.map);
    left += colour_bar_width;
  }
}

}  // namespace lusine::draw
