#pragma once

#include <algorithm>
#include <climits>
#include <cstddef>
#include <span>
#include <string>
#include <utility>

#ifdef DEVSEL_WITH_ZLIB
#include <zlib.h>
#endif

#include <devsel/io/common/input_file.hpp>

namespace devsel::detail::io {

/// How many times over data can grow: DEFLATE needs at least two bits for a run of 258 bytes.
inline constexpr std::size_t max_inflation = 1032;

#ifdef DEVSEL_WITH_ZLIB

/// One of zlib's streams, with its errors turned into exceptions.
class Inflater {
 public:
  enum class Framing { none, gzip };

  /// `subject` names the stream in error messages.
  Inflater(const InputFile& file, Framing framing, std::string subject)
      : file_{file}, subject_{std::move(subject)} {
    if (inflateInit2(&stream_, framing == Framing::gzip ? MAX_WBITS + 16 : -MAX_WBITS) != Z_OK) {
      throw OutOfMemory("zlib could not allocate its state");
    }
  }

  ~Inflater() { inflateEnd(&stream_); }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;

  bool needs_input() const { return stream_.avail_in == 0; }
  bool has_ended() const { return has_ended_; }

  /// `input` must stay as it is until more is needed.
  void feed(std::span<std::byte> input) {
    stream_.next_in = reinterpret_cast<Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
  }

  /// Takes the input that is left as the start of another stream.
  void restart() {
    inflateReset(&stream_);
    has_ended_ = false;
  }

  /// Returns the number of bytes written, which may be zero.
  std::size_t inflate_into(std::span<std::byte> out) {
    const auto room = static_cast<uInt>(std::min<std::size_t>(out.size(), UINT_MAX));
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = room;

    const int result = inflate(&stream_, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR) throw OutOfMemory("zlib could not allocate its window");
    if (result == Z_BUF_ERROR) file_.reject("the file is truncated: its {} has no end", subject_);
    if (result != Z_OK && result != Z_STREAM_END) {
      file_.reject("the {} is corrupt: {}", subject_,
                   stream_.msg != nullptr ? stream_.msg : zError(result));
    }
    has_ended_ = result == Z_STREAM_END;
    return room - stream_.avail_out;
  }

 private:
  const InputFile& file_;
  std::string subject_;
  z_stream stream_{};
  bool has_ended_ = false;
};

#endif

}  // namespace devsel::detail::io
