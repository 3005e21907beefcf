#pragma once

#include <png.h>
#include <csetjmp>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <new>
#include <string_view>

#include <devsel/image/raster.hpp>

namespace devsel::detail::image {

class PngDecoder {
 public:
  static constexpr std::string_view signature = "\x89PNG\r\n\x1A\n";

  explicit PngDecoder(const io::InputFile& file) : file_{file} {}
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;

  Raster decode(std::string_view content, std::int64_t max_pixels) {
    unread_ = content;
    call([&] {
      png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning);
      info_ = png_create_info_struct(png_);
      if (info_ == nullptr) throw std::bad_alloc{};

      png_set_read_fn(png_, this, read);
      // The limit is on the number of pixels, and not on each side.
      png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
      // Text and colour profiles are not used, and may be compressed.
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_read_info(png_, info_);
    });
    const std::int64_t width = png_get_image_width(png_, info_);
    const std::int64_t height = png_get_image_height(png_, info_);
    check_pixel_count(file_, width, height, max_pixels);

    int passes = 0;
    call([&] {
      png_set_expand(png_);
      passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
    });
    const auto bytes = allocate<std::uint8_t>(
        file_.op(),
        {height, width, png_get_channels(png_, info_), png_get_bit_depth(png_, info_) / 8},
        Device{});
    std::uint8_t* const first = bytes.data_ptr();
    const std::int64_t row_bytes = bytes.stride(0);
    call([&] {
      for (std::int64_t row = 0; row < passes * height; ++row) {
        png_read_row(png_, first + (row % height * row_bytes), nullptr);
      }
    });
    return {bytes};
  }

 private:
  void call(const auto& calls) {
    if (!succeeds(on_failure_, calls))
      file_.reject("the PNG cannot be decoded: {}", std::string_view{cause_});
  }

  static void read(png_structp png, png_bytep out, std::size_t count) {
    std::string_view& unread = static_cast<PngDecoder*>(png_get_io_ptr(png))->unread_;
    if (count > unread.size()) png_error(png, "the file is truncated");
    unread.remove_prefix(unread.copy(reinterpret_cast<char*>(out), count));
  }

  static void on_error(png_structp png, png_const_charp cause) {
    PngDecoder& decoder = *static_cast<PngDecoder*>(png_get_error_ptr(png));
    std::snprintf(decoder.cause_, sizeof decoder.cause_, "%s", cause);
    jump_to(decoder.on_failure_);
  }

  /// libpng would print it.
  static void on_warning(png_structp /*png*/, png_const_charp /*text*/) {}

  const io::InputFile& file_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
  std::string_view unread_;
  char cause_[256] = {};
  std::jmp_buf on_failure_{};
};

}  // namespace devsel::detail::image
