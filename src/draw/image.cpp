#include "draw/image.h"

#include <cairo.h>
#include <fmt/format.h>

#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <memory>

// These need <cstdio> first.
#include <jerror.h>
#include <jpeglib.h>

#include "base/errors.h"

namespace lusine::draw {
namespace {

constexpr std::uint32_t longest_image_side = 16384;

void require_modest_size(std::uint32_t width, std::uint32_t height) {
  if (std::max(width, height) <= longest_image_side) return;
  throw Refusal(fmt::format("it is {} by {} pixels, and the limit is {} a side", width, height, longest_image_side));
}

// Zero past the end.
std::uint32_t number_at(std::string_view bytes, std::size_t offset, std::size_t size, bool big_endian) {
  if (offset + size > bytes.size()) return 0;
  std::uint32_t number = 0;
  for (std::size_t i = 0; i < size; ++i) {
    number = number << 8 | static_cast<unsigned char>(bytes[offset + (big_endian ? i : size - 1 - i)]);
  }
  return number;
}

Image decode_png(std::string_view bytes) {
  require_modest_size(number_at(bytes, 16, 4, true), number_at(bytes, 20, 4, true));
  const auto read = [](void* closure, unsigned char* data, unsigned size) {
    auto& rest = *static_cast<std::string_view*>(closure);
    if (size > rest.size()) return CAIRO_STATUS_READ_ERROR;
    std::memcpy(data, rest.data(), size);
    rest.remove_prefix(size);
    return CAIRO_STATUS_SUCCESS;
  };
  using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;
  const Surface source(cairo_image_surface_create_from_png_stream(read, &bytes), cairo_surface_destroy);
  if (cairo_surface_status(source.get()) != CAIRO_STATUS_SUCCESS) throw Refusal("the PNG is damaged or cut short");
  // Painting converts from whichever depth the file had.
  Image image(cairo_image_surface_get_width(source.get()), cairo_image_surface_get_height(source.get()));
  const Surface target(
      cairo_image_surface_create_for_data(reinterpret_cast<unsigned char*>(image.pixels.data()), CAIRO_FORMAT_ARGB32,
                                          image.width, image.height, 4 * image.width),
      cairo_surface_destroy);
  cairo_t* context = cairo_create(target.get());
  cairo_set_source_surface(context, source.get(), 0, 0);
  cairo_paint(context);
  cairo_destroy(context);
  return image;
}

// Cameras store the sensor's rows, and say in Exif tag 0x112 which way was up: 1 to 8.
std::uint32_t exif_orientation(std::string_view marker) {
  if (!marker.starts_with(std::string_view("Exif\0\0", 6))) return 0;
  const std::string_view tiff = marker.substr(6);
  const bool big_endian = tiff.starts_with("MM");
  const std::size_t directory = number_at(tiff, 4, 4, big_endian);
  for (std::size_t i = 0; i < number_at(tiff, directory, 2, big_endian); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    if (number_at(tiff, entry, 2, big_endian) == 0x112) return number_at(tiff, entry + 8, 2, big_endian);
  }
  return 0;
}

Image upright(Image image, std::uint32_t orientation) {
  if (orientation < 2 || orientation > 8) return image;
  const bool transposed = orientation >= 5;
  const bool mirror_x = orientation % 4 >= 2;
  const bool mirror_y = (orientation - 1) % 4 >= 2;
  Image turned(transposed ? image.height : image.width, transposed ? image.width : image.height);
  for (int y = 0; y < turned.height; ++y) {
    for (int x = 0; x < turned.width; ++x) {
      turned.at(mirror_x ? turned.width - 1 - x : x, mirror_y ? turned.height - 1 - y : y) =
          transposed ? image.at(y, x) : image.at(x, y);
    }
  }
  return turned;
}

// libjpeg's errors must not return, so they jump back to `decode`, which holds nothing that needs destroying.
class JpegDecoder {
 public:
  JpegDecoder() {
    state_.err = jpeg_std_error(&errors_);
    state_.client_data = this;
    errors_.error_exit = give_up;
    errors_.emit_message = [](j_common_ptr state, int level) {
      if (level < 0 && is_loss(*state->err)) give_up(state);
    };
    jpeg_create_decompress(&state_);
  }
  ~JpegDecoder() { jpeg_destroy_decompress(&state_); }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;

  Image decode(std::string_view bytes) {
    if (setjmp(escape_) != 0) throw Refusal(fmt::format("the JPEG is damaged or of a rare kind ({})", message_));
    jpeg_mem_src(&state_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&state_, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(&state_, TRUE);
    require_modest_size(state_.image_width, state_.image_height);
    state_.out_color_space = JCS_EXT_BGRA;
    jpeg_start_decompress(&state_);
    image_ = Image(static_cast<int>(state_.output_width), static_cast<int>(state_.output_height));
    for (int y = 0; y < image_.height; ++y) {
      auto* row = reinterpret_cast<unsigned char*>(&image_.at(0, y));
      jpeg_read_scanlines(&state_, &row, 1);
    }
    return upright(std::move(image_), orientation());
  }

 private:
  // Other warnings are about oddities that leave the picture whole.
  static bool is_loss(const jpeg_error_mgr& errors) {
    return errors.msg_code == JWRN_JPEG_EOF || errors.msg_code == JWRN_HIT_MARKER;
  }

  static void give_up(j_common_ptr state) {
    auto& decoder = *static_cast<JpegDecoder*>(state->client_data);
    state->err->format_message(state, decoder.message_);
    std::longjmp(decoder.escape_, 1);
  }

  std::uint32_t orientation() const {
    for (const auto* marker = state_.marker_list; marker != nullptr; marker = marker->next) {
      const std::uint32_t found = exif_orientation({reinterpret_cast<const char*>(marker->data), marker->data_length});
      if (found != 0) return found;
    }
    return 1;
  }

  jpeg_decompress_struct state_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
  char message_[JMSG_LENGTH_MAX]{};
  Image image_;
};

}  // namespace

std::uint32_t pack(const Colour& colour) {
  const auto share = [](double value) { return value > 0 ? std::min(value, 1.0) : 0.0; };
  const double opacity = 255 * share(colour.opacity);
  const auto byte = [&](double value) { return static_cast<std::uint32_t>(std::lrint(opacity * share(value))); };
  return byte(1) << 24 | byte(colour.red) << 16 | byte(colour.green) << 8 | byte(colour.blue);
}

Image decode_image(std::string_view name, std::string_view bytes) {
  try {
    if (bytes.starts_with("\x89PNG")) return decode_png(bytes);
    if (bytes.starts_with("\xff\xd8")) return JpegDecoder().decode(bytes);
    throw Refusal(bytes.empty() ? "it is empty" : "it is neither PNG nor JPEG");
  } catch (const Refusal& cause) {
    throw Refusal(fmt::format("cannot read the image {}: {}", name, cause.what()));
  }
}

}  // namespace lusine::draw
