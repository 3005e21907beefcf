#include <zlib.h>
#include <string>

#include <devsel/io/idx/idx.hpp>

#include "target.hpp"

namespace devsel::fuzz {
namespace {

std::string gzipped(std::string_view bytes) {
  constexpr int gzip_with_a_small_window = 16 + 9;
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzip_with_a_small_window, 1, Z_DEFAULT_STRATEGY);

  std::string input{bytes};
  std::string output(deflateBound(&stream, input.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = static_cast<uInt>(output.size());
  require(deflate(&stream, Z_FINISH) == Z_STREAM_END, "zlib compresses the input");

  output.resize(stream.total_out);
  deflateEnd(&stream);
  return output;
}

/// Few mutations of a gzip file keep its checksum, so a plain input is also tried compressed.
template <class T>
void try_as(std::string_view bytes) {
  const auto plain = unless_refused([&] { return io::load_idx<T>(holding(bytes)); });
  if (bytes.starts_with(detail::io::gzip_magic)) return;

  const std::size_t half = bytes.size() / 2;
  const std::string members = gzipped(bytes.substr(0, half)) + gzipped(bytes.substr(half));
  const auto packed = unless_refused([&] { return io::load_idx<T>(holding(members)); });
  require(plain ? packed && are_identical(*plain, *packed) : !packed, "gzip changes nothing");
}

}  // namespace

void write_seeds(const fs::path& corpus) {
  for (const auto& [type, size] : {std::pair{8, 1}, {9, 1}, {11, 2}, {12, 4}, {13, 4}, {14, 8}}) {
    const std::string header{0, 0, static_cast<char>(type), 2, 0, 0, 0, 2, 0, 0, 0, 3};
    const std::string file = header + std::string(static_cast<std::size_t>(6 * size), '\0');
    write_file(corpus / fmt::format("seed-{}", type), file);
    write_file(corpus / fmt::format("seed-{}.gz", type), gzipped(file));
  }
}

void try_input(std::string_view bytes) {
  try_as<float>(bytes);
  try_as<std::int32_t>(bytes);
  try_as<std::uint8_t>(bytes);
}

}  // namespace devsel::fuzz
