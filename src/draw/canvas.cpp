#include "draw/canvas.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <cairo.h>

#include <numbers>

#include "base/errors.h"

namespace lusine::draw {
namespace {

// Cairo's fixed-point coordinates wrap around at 2^23 pixels.
double within_reach(double coordinate) { return std::clamp(coordinate, -1e6, 1e6); }

void add_point(cairo_t* context, const Point& point) {
  cairo_line_to(context, within_reach(point.x), within_reach(point.y));
}

void add_box(cairo_t* context, const Box& box) {
  for (const Point corner :
       {Point{box.left, box.top}, {box.right, box.top}, {box.right, box.bottom}, {box.left, box.bottom}}) {
    add_point(context, corner);
  }
  cairo_close_path(context);
}

void add_circle(cairo_t* context, const Point& centre, double radius) {
  cairo_arc(context, within_reach(centre.x), within_reach(centre.y), within_reach(radius), 0, 2 * std::numbers::pi);
}

void set_colour(cairo_t* context, const Colour& colour) {
  cairo_set_source_rgba(context, colour.red, colour.green, colour.blue, colour.opacity);
}

void fill_path(cairo_t* context, const Colour& colour) {
  set_colour(context, colour);
  cairo_fill(context);
}

void stroke_path(cairo_t* context, const Colour& colour, double width) {
  set_colour(context, colour);
  cairo_set_line_width(context, within_reach(width));
  cairo_stroke(context);
}

cairo_status_t append_bytes(void* bytes, const unsigned char* data, unsigned size) {
  static_cast<std::string*>(bytes)->append(reinterpret_cast<const char*>(data), size);
  return CAIRO_STATUS_SUCCESS;
}

cairo_surface_t* surface_over(Image& image) {
  return cairo_image_surface_create_for_data(reinterpret_cast<unsigned char*>(image.pixels.data()), CAIRO_FORMAT_ARGB32,
                                             image.width, image.height, 4 * image.width);
}

void require_success(cairo_status_t status) {
  if (status != CAIRO_STATUS_SUCCESS) throw Failure(std::string("cannot draw: ") + cairo_status_to_string(status));
}

void drop_last_character(std::string& text) {
  while (!text.empty() && (text.back() & 0xc0) == 0x80) text.pop_back();
  if (!text.empty()) text.pop_back();
}

}  // namespace

struct Canvas::State {
  Image image;
  std::string bytes;
  cairo_surface_t* surface = nullptr;
  cairo_t* context = nullptr;
};

Canvas::Canvas(PictureFormat format, double width, double height, double density)
    : state_(std::make_unique<State>()), density_(density) {
  State& state = *state_;
  if (format == PictureFormat::png) {
    // Even, as video needs.
    const auto pixels = [&](double points) { return 2 * static_cast<int>(std::ceil(points * density / 2)); };
    state.image = Image(pixels(width), pixels(height));
    state.surface = surface_over(state.image);
    cairo_surface_set_device_scale(state.surface, density, density);
  } else {
    const auto create =
        format == PictureFormat::svg ? cairo_svg_surface_create_for_stream : cairo_pdf_surface_create_for_stream;
    state.surface = create(append_bytes, &state.bytes, width, height);
  }
  state.context = cairo_create(state.surface);
  set_colour(state.context, paper);
  cairo_paint(state.context);
  cairo_set_line_join(state.context, CAIRO_LINE_JOIN_ROUND);
  cairo_set_line_cap(state.context, CAIRO_LINE_CAP_ROUND);
  cairo_select_font_face(state.context, "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  // Unhinted, so that text is laid out alike in every format.
  cairo_font_options_t* options = cairo_font_options_create();
  cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_set_font_options(state.context, options);
  cairo_font_options_destroy(options);
}

Canvas::~Canvas() {
  cairo_destroy(state_->context);
  cairo_surface_destroy(state_->surface);
}

std::string Canvas::finish() {
  require_success(cairo_status(state_->context));
  if (!state_->image.pixels.empty()) {
    require_success(cairo_surface_write_to_png_stream(state_->surface, append_bytes, &state_->bytes));
  }
  cairo_surface_finish(state_->surface);
  require_success(cairo_surface_status(state_->surface));
  return std::move(state_->bytes);
}

const Image& Canvas::pixels() {
  require_success(cairo_status(state_->context));
  cairo_surface_flush(state_->surface);
  return state_->image;
}

void Canvas::fill(const Box& box, const Colour& colour) {
  add_box(state_->context, box);
  fill_path(state_->context, colour);
}

void Canvas::outline(const Box& box, const Colour& colour, double width) {
  add_box(state_->context, box);
  stroke_path(state_->context, colour, width);
}

void Canvas::line(const Point& from, const Point& to, const Colour& colour, double width) {
  const Point ends[] = {from, to};
  path(ends, colour, width);
}

void Canvas::path(std::span<const Point> points, const Colour& colour, double width) {
  // The time that Cairo takes over a path grows with the number of its crossings, so a long one goes in pieces.
  constexpr int piece = 128;
  cairo_t* context = state_->context;
  int count = 0;
  for (const Point& point : points) {
    if (!point.finite()) {
      cairo_new_sub_path(context);
      continue;
    }
    // A lone point shows as a dot.
    if (!cairo_has_current_point(context)) add_point(context, point);
    add_point(context, point);
    if (++count % piece == 0) {
      stroke_path(context, colour, width);
      add_point(context, point);
    }
  }
  stroke_path(context, colour, width);
}

void Canvas::disc(const Point& centre, double radius, const Colour& colour) {
  add_circle(state_->context, centre, radius);
  fill_path(state_->context, colour);
}

void Canvas::circle(const Point& centre, double radius, const Colour& colour, double width) {
  add_circle(state_->context, centre, radius);
  stroke_path(state_->context, colour, width);
}

void Canvas::triangles(std::span<const Point> corners, const Colour& colour) {
  for (std::size_t i = 0; i + 2 < corners.size(); i += 3) {
    // All wound one way, or overlaps would cancel.
    const bool reversed = cross(corners[i + 1] - corners[i], corners[i + 2] - corners[i]).z < 0;
    cairo_new_sub_path(state_->context);
    for (const std::size_t corner : {i, i + (reversed ? 2 : 1), i + (reversed ? 1 : 2)}) {
      add_point(state_->context, corners[corner]);
    }
    cairo_close_path(state_->context);
  }
  fill_path(state_->context, colour);
}

void Canvas::image(const Image& image, const Box& box, bool smooth) {
  if (image.pixels.empty() || !(box.width() > 0.1 && box.height() > 0.1)) return;
  cairo_t* context = state_->context;
  // Cairo only reads the pixels, and copies them for a vector file when the surface is finished.
  cairo_surface_t* surface = surface_over(const_cast<Image&>(image));
  cairo_save(context);
  add_box(context, box);
  cairo_translate(context, box.left, box.top);
  cairo_scale(context, box.width() / image.width, box.height() / image.height);
  cairo_set_source_surface(context, surface, 0, 0);
  const bool enlarged = box.width() * density_ > 2 * image.width;
  cairo_pattern_set_filter(cairo_get_source(context), enlarged && !smooth ? CAIRO_FILTER_NEAREST : CAIRO_FILTER_GOOD);
  cairo_pattern_set_extend(cairo_get_source(context), CAIRO_EXTEND_PAD);
  cairo_fill(context);
  cairo_restore(context);
  cairo_surface_finish(surface);
  cairo_surface_destroy(surface);
}

double Canvas::text_width(std::string_view text, double size) {
  cairo_set_font_size(state_->context, size);
  cairo_text_extents_t extents;
  cairo_text_extents(state_->context, std::string(text).c_str(), &extents);
  return extents.x_advance;
}

void Canvas::text(std::string_view text, const Point& place, const TextStyle& style) {
  constexpr std::size_t longest = 400;
  constexpr double half_capital_height = 0.365;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  if (text.size() > longest || text_width(shown, style.size) > style.room) {
    do drop_last_character(shown);
    while (!shown.empty() && text_width(shown + "…", style.size) > style.room);
    shown += "…";
  }
  const Point start{-style.align * text_width(shown, style.size), half_capital_height * style.size};
  cairo_t* context = state_->context;
  cairo_save(context);
  cairo_translate(context, place.x, place.y);
  if (style.upward) cairo_rotate(context, -std::numbers::pi / 2);
  if (style.halo) {
    cairo_move_to(context, start.x, start.y);
    cairo_text_path(context, shown.c_str());
    stroke_path(context, faded(paper, 0.8), 2.5);
  }
  cairo_move_to(context, start.x, start.y);
  set_colour(context, style.colour);
  cairo_show_text(context, shown.c_str());
  cairo_new_path(context);
  cairo_restore(context);
}

Canvas::Clip::Clip(Canvas& canvas, const Box& box) : canvas_(canvas) {
  cairo_t* context = canvas.state_->context;
  // Cairo is far quicker with a clip of whole pixels.
  const auto snap = [&](double points) { return std::round(points * canvas.density_) / canvas.density_; };
  cairo_save(context);
  add_box(context, {snap(box.left), snap(box.top), snap(box.right), snap(box.bottom)});
  cairo_clip(context);
}

Canvas::Clip::~Clip() { cairo_restore(canvas_.state_->context); }

}  // namespace lusine::draw
