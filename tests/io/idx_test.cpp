#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <limits>
#include <random>
#include <string>
#include <vector>

#ifdef DEVSEL_WITH_ZLIB
#include <zlib.h>
#endif

#include "io/files.hpp"

namespace devsel::test::idx_test {

using namespace std::string_literals;

std::string big_endian(std::uint64_t value, int width) {
  std::string bytes = little_endian(value, width);
  std::reverse(bytes.begin(), bytes.end());
  return bytes;
}

std::string idx_file(char type, const std::vector<std::uint32_t>& sizes, const std::string& data) {
  std::string header{0, 0, type, static_cast<char>(sizes.size())};
  for (const std::uint32_t size : sizes) header += big_endian(size, 4);
  return header + data;
}

std::string one_double(double value) {
  return idx_file(0x0E, {}, big_endian(std::bit_cast<std::uint64_t>(value), 8));
}

template <class T>
Tensor<T> load_bytes(const std::string& bytes) {
  const TemporaryFolder folder;
  return io::load_idx<T>(folder.holding(bytes));
}

constexpr auto load = io::load_idx<float>;

TEST_CASE("IDX gives each of its types, from big-endian bytes", "[io]") {
  const auto bytes = load_bytes<std::uint8_t>(idx_file(0x08, {2, 1, 2}, "\0\1\2\xFF"s));
  CHECK(bytes.shape() == Shape{2, 1, 2});
  check_values(bytes, {0, 1, 2, 255});

  check_values(load_bytes<std::int64_t>(idx_file(0x08, {1}, "\xFF")), {255});
  check_values(load_bytes<std::int32_t>(idx_file(0x09, {2}, "\xFF\x7F")), {-1, 127});
  check_values(load_bytes<float>(idx_file(0x0B, {2}, "\1\2\xFF\xFE")), {258, -2});
  check_values(load_bytes<std::int64_t>(idx_file(0x0C, {1}, "\xFF\xFF\xFE\0"s)), {-512});
  check_values(load_bytes<double>(idx_file(0x0D, {1}, "\x3F\xC0\0\0"s)), {1.5});
  check_values(load_bytes<double>(one_double(0.1)), {0.1});
  CHECK(load_bytes<float>(idx_file(0x08, {0, 28}, "")).shape() == Shape{0, 28});
}

TEST_CASE("IDX refuses a conversion that would change a value", "[io]") {
  check_rejected(io::load_idx<std::uint8_t>, idx_file(0x09, {1}, "\xFF"), "-1, which uint8 cannot");
  check_rejected(io::load_idx<std::uint8_t>, idx_file(0x0B, {1}, "\1\0"s), "256");
  check_rejected(load, idx_file(0x0C, {1}, big_endian(16'777'217, 4)), "16777217");
  for (const double value : {0.5, 0x1p63, std::numeric_limits<double>::quiet_NaN()}) {
    check_rejected(io::load_idx<std::int64_t>, one_double(value), "int64 cannot");
  }

  CHECK(load_bytes<std::int64_t>(one_double(-0x1p63)).item() == INT64_MIN);
  CHECK(load_bytes<float>(one_double(0.1)).item() == 0.1F);
}

TEST_CASE("a bad IDX file is rejected with its cause", "[io]") {
  check_rejected(load, "", "it is empty");
  check_rejected(load, "<html>404</html>", "HTML");
  check_rejected(load, safetensors_file("{}"), "use load_safetensors");
  check_rejected(load, idx_file(0x0A, {1}, "x"), "not an IDX file");
  check_rejected(load, idx_file(0x08, {1, 1}, "").substr(0, 10), "truncated within its header");
  check_rejected(load, idx_file(0x08, std::vector<std::uint32_t>(9, 1), "x"), "9 dimensions");
  check_rejected(load, idx_file(0x08, {3}, "xy"), "truncated");
  check_rejected(load, idx_file(0x08, {1}, "xy"), "more than the 1 bytes");
  check_rejected(load, idx_file(0x08, {1 << 30, 1 << 30}, "x"), "truncated");
  check_rejected(load, idx_file(0x08, {UINT32_MAX, UINT32_MAX, 2}, "x"), "overflows");
}

#ifdef DEVSEL_WITH_ZLIB

std::string gzipped(const std::string& bytes) {
  const TemporaryFolder folder;
#ifdef _WIN32
  gzFile file = gzopen_w((folder / "output").c_str(), "wb");
#else
  gzFile file = gzopen((folder / "output").c_str(), "wb");
#endif
  gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
  REQUIRE(gzclose(file) == Z_OK);
  return contents_of(folder / "output");
}

TEST_CASE("a large IDX file reads the same with and without gzip", "[io]") {
  constexpr std::uint32_t count = 300'001;  // More than one chunk, and than one buffer of input.
  std::vector<std::int32_t> values;
  std::string data;
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::uint32_t scrambled = i * 2'654'435'761U;
    values.push_back(static_cast<std::int32_t>(scrambled));
    data += big_endian(scrambled, 4);
  }

  const std::string plain = idx_file(0x0C, {count}, data);
  const std::string in_two_members = gzipped(plain.substr(0, 7)) + gzipped(plain.substr(7));
  for (const std::string& bytes : {plain, gzipped(plain), in_two_members}) {
    const bool is_same = load_bytes<std::int32_t>(bytes).to_vector() == values;
    CHECK(is_same);
  }
}

template <class T>
void check_random_files(char type, std::mt19937& random) {
  for (int trial = 0; trial < 10; ++trial) {
    const AnyTensor x = random_bits(random, dtype_of<T>);
    const Shape shape = x.shape();
    std::string data = bytes_of(x);
    for (auto at = data.begin(); at != data.end(); at += sizeof(T))
      std::reverse(at, at + sizeof(T));

    const std::string plain = idx_file(type, {shape.begin(), shape.end()}, data);
    const std::size_t cut = random() % plain.size();
    check_identical(load_bytes<T>(plain), x);
    check_identical(load_bytes<T>(gzipped(plain.substr(0, cut)) + gzipped(plain.substr(cut))), x);
  }
}

TEST_CASE("a random array comes back from IDX bit for bit wherever gzip splits it", "[io]") {
  std::mt19937 random{5};
  check_random_files<std::uint8_t>(0x08, random);
  check_random_files<std::int32_t>(0x0C, random);
  check_random_files<float>(0x0D, random);
  check_random_files<double>(0x0E, random);
}

TEST_CASE("a gzip stream must hold just what its IDX header declares", "[io]") {
  const std::string zeros(1'000'000, '\0');
  check_rejected(load, gzipped(idx_file(0x08, {4}, zeros)), "more than the 4 bytes");
  check_rejected(load, gzipped(idx_file(0x08, {4}, "xyz")), "it has 3 bytes of data");
  check_rejected(load, gzipped(idx_file(0x08, {1 << 30, 1 << 30}, zeros)), "it holds at most");
  check_rejected(load, gzipped("<html>404</html>"), "HTML");
  CHECK(load_bytes<std::uint8_t>(gzipped(idx_file(0x08, {1'000'000}, zeros))).numel() == 1'000'000);
}

TEST_CASE("a damaged gzip stream is rejected", "[io]") {
  const std::string whole = gzipped(idx_file(0x08, {4}, "wxyz"));
  for (std::size_t size = 2; size < whole.size(); ++size) {
    check_rejected(load, whole.substr(0, size), "truncated");
  }

  std::string bad_checksum = whole;
  ++bad_checksum[whole.size() - 8];
  check_rejected(load, bad_checksum, "corrupt");
  check_rejected(load, whole + "trailing text", "corrupt");
}

#else

TEST_CASE("without zlib, a gzip file is rejected with the remedy", "[io]") {
  check_rejected(load, "\x1F\x8B\10\0"s, "DEVSEL_WITH_ZLIB");
}

#endif

}  // namespace devsel::test::idx_test
