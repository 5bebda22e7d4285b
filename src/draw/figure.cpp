#include "draw/figure.h"

#include "draw/stage.h"

namespace lusine::draw {

void FigureBounds::include(const Figure& figure) {
  scenes.resize(figure.scenes.size());
  charts.resize(figure.charts.size());
  for (std::size_t i = 0; i < scenes.size(); ++i) scenes[i].include(figure.scenes[i]);
  for (std::size_t i = 0; i < charts.size(); ++i) charts[i].include(figure.charts[i]);
}

Layout lay_out(const Figure& figure, const FigureBounds& bounds) {
  constexpr double margin = 14;
  constexpr double width = 612;
  const std::size_t count = figure.scenes.size() + figure.charts.size();
  const std::size_t columns =
      count <= 3 ? 1 : static_cast<std::size_t>(std::ceil(std::sqrt(0.5 * static_cast<double>(count))));
  Layout layout{.width = static_cast<double>(columns) * (width + 2 * margin)};
  double top = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (i % columns == 0) top = layout.height;
    const double chart_height = count == 1 ? 380 : 280;
    const double height =
        i < figure.scenes.size() ? scene_height(figure.scenes[i], bounds.scenes[i], width) : chart_height;
    const double left = static_cast<double>(i % columns) * (width + 2 * margin) + margin;
    layout.rooms.push_back({left, top + margin, left + width, top + margin + height});
    layout.height = std::max(layout.height, std::ceil(top + height + 1.5 * margin));
  }
  return layout;
}

void draw_figure(Canvas& canvas, const Layout& layout, const Figure& figure, const FigureBounds& bounds) {
  const std::size_t scenes = figure.scenes.size();
  for (std::size_t i = 0; i < layout.rooms.size(); ++i) {
    const std::string caption = i == 0 ? figure.caption : "";
    if (i < scenes) {
      draw_scene(canvas, layout.rooms[i], figure.scenes[i], bounds.scenes[i], caption);
    } else {
      draw_chart(canvas, layout.rooms[i], figure.charts[i - scenes], bounds.charts[i - scenes], caption);
    }
  }
}

std::string picture(const Figure& figure, PictureFormat format) {
  FigureBounds bounds;
  bounds.include(figure);
  const Layout layout = lay_out(figure, bounds);
  Canvas canvas(format, layout.width, layout.height, 2);
  draw_figure(canvas, layout, figure, bounds);
  return canvas.finish();
}

}  // namespace lusine::draw
