// A page to draw on, measured in points from its top left corner.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "draw/colour.h"
#include "draw/geometry.h"
#include "draw/image.h"

namespace lusine::draw {

enum class PictureFormat : std::uint8_t { png, svg, pdf };

struct TextStyle {
  double size = 11;
  double align = 0.5;  // 0 starts the text at its place and 1 ends it there. It is always centred across its line.
  Colour colour = ink;
  bool upward = false;
  double room = 1e9;  // Longer text is cut short with an ellipsis.
  bool halo = false;  // For text over a picture.
};

class Canvas {
 public:
  // White. `density` is in pixels a point; SVG and PDF use it only for what is drawn as an image.
  Canvas(PictureFormat format, double width, double height, double density);
  ~Canvas();

  double density() const { return density_; }
  // The file. Nothing may be drawn afterwards.
  std::string finish();
  // Of a PNG canvas.
  const Image& pixels();

  void fill(const Box& box, const Colour& colour);
  void outline(const Box& box, const Colour& colour, double width);
  void line(const Point& from, const Point& to, const Colour& colour, double width);
  // Broken wherever a point is not finite.
  void path(std::span<const Point> points, const Colour& colour, double width);
  void disc(const Point& centre, double radius, const Colour& colour);
  void circle(const Point& centre, double radius, const Colour& colour, double width);
  // Three corners each, filled as one shape, so that no seams show.
  void triangles(std::span<const Point> corners, const Colour& colour);
  // Stretched over the box. Unless `smooth`, enlarged pixels stay square.
  void image(const Image& image, const Box& box, bool smooth);
  void text(std::string_view text, const Point& place, const TextStyle& style = {});
  double text_width(std::string_view text, double size = TextStyle{}.size);

  // While it lives, nothing is drawn outside the box.
  class Clip {
   public:
    Clip(Canvas& canvas, const Box& box);
    ~Clip();
    Clip(const Clip&) = delete;
    Clip& operator=(const Clip&) = delete;

   private:
    Canvas& canvas_;
  };

 private:
  struct State;
  std::unique_ptr<State> state_;
  double density_;
};

}  // namespace lusine::draw
