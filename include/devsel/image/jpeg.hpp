#pragma once

#include <algorithm>
#include <csetjmp>
#include <cstdint>
#include <cstdio>
#include <string_view>

// It needs <cstdio> first.
#include <jpeglib.h>

// It needs <jpeglib.h> first.
#include <jerror.h>

#include <devsel/image/raster.hpp>

namespace devsel::detail::image {

class JpegDecoder {
 public:
  static constexpr std::string_view signature = "\xFF\xD8\xFF";

  explicit JpegDecoder(const io::InputFile& file) : file_{file} {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
    progress_.progress_monitor = on_progress;
  }

  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;

  Raster decode(std::string_view content, std::int64_t max_pixels) {
    call([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_.progress = &progress_;
      jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(content.data()), content.size());
      jpeg_read_header(&jpeg_, TRUE);
    });
    check_pixel_count(file_, jpeg_.image_width, jpeg_.image_height, max_pixels);
    if (jpeg_.out_color_space == JCS_UNKNOWN)
      file_.reject("a JPEG with {} channels is not grey, RGB or CMYK", jpeg_.num_components);

    const auto bytes = allocate<std::uint8_t>(
        file_.op(), {jpeg_.image_height, jpeg_.image_width, jpeg_.num_components, 1}, Device{});
    std::uint8_t* const first = bytes.data_ptr();
    const std::int64_t row_bytes = bytes.stride(0);
    call([&] {
      jpeg_start_decompress(&jpeg_);
      while (jpeg_.output_scanline < jpeg_.output_height) {
        JSAMPROW row = first + (jpeg_.output_scanline * row_bytes);
        jpeg_read_scanlines(&jpeg_, &row, 1);
      }
      jpeg_finish_decompress(&jpeg_);
    });
    return {jpeg_.out_color_space == JCS_CMYK ? rgb_from_cmyk(bytes) : bytes};
  }

 private:
  /// Each scan is a pass over the whole image, and may take only a few bytes of the file.
  static constexpr int most_scans = 500;

  /// Like Pillow, this takes the inks to be inverted, as Photoshop stores them.
  static Tensor<std::uint8_t> rgb_from_cmyk(const Tensor<std::uint8_t>& cmyk) {
    auto rgb = allocate<std::uint8_t>("load_image", {cmyk.size(0), cmyk.size(1), 3, 1}, Device{});
    const std::uint8_t* in = cmyk.data_ptr();
    std::uint8_t* out = rgb.data_ptr();
    for (const std::uint8_t* end = in + cmyk.numel(); in != end; in += 4) {
      for (int c = 0; c < 3; ++c) *out++ = static_cast<std::uint8_t>(((in[c] * in[3]) + 127) / 255);
    }
    return rgb;
  }

  void call(const auto& calls) {
    if (succeeds(on_failure_, calls)) return;
    if (jpeg_.input_scan_number > most_scans)
      file_.reject("the JPEG has more than {} scans", most_scans);

    char cause[JMSG_LENGTH_MAX];
    errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg_), cause);
    file_.reject("the JPEG cannot be decoded: {}", std::string_view{cause});
  }

  static JpegDecoder& owner_of(j_common_ptr jpeg) {
    return *static_cast<JpegDecoder*>(jpeg->client_data);
  }

  static void on_error(j_common_ptr jpeg) { jump_to(owner_of(jpeg).on_failure_); }

  /// libjpeg only warns when it makes up pixels for data that is missing or damaged.
  static void on_message(j_common_ptr jpeg, int level) {
    if (level < 0 && !owner_of(jpeg).is_harmless_warning()) on_error(jpeg);
  }

  bool is_harmless_warning() const {
    constexpr int of_labels[] = {JWRN_ADOBE_XFORM, JWRN_JFIF_MAJOR, JWRN_NOT_SEQUENTIAL};
    if (errors_.msg_code != JWRN_EXTRANEOUS_DATA)
      return std::ranges::count(of_labels, errors_.msg_code) > 0;

    // Cameras pad a scan, but much data left over means that damage made its decoding end early.
    constexpr int most_padding = 16;
    const int count = errors_.msg_parm.i[0];
    const unsigned char* end = jpeg_.src->next_input_byte;
    return jpeg_.input_scan_number == 0 || count <= most_padding ||
           std::count(end - most_padding, end, 0) == most_padding;
  }

  static void on_progress(j_common_ptr jpeg) {
    if (owner_of(jpeg).jpeg_.input_scan_number > most_scans) on_error(jpeg);
  }

  const io::InputFile& file_;
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf on_failure_{};
};

}  // namespace devsel::detail::image
