#include <bit>
#include <cstdint>
#include <limits>
#include <random>
#include <string>

#include "io/files.hpp"
#include "support/op_table.hpp"

namespace devsel::test::npy_test {

using namespace std::string_literals;

std::string with_dict(const std::string& dict, const std::string& data = "", char version = 1) {
  return "\x93NUMPY"s + version + '\0' + little_endian(dict.size(), version == 1 ? 2 : 4) + dict +
         data;
}

std::string npy_file(const std::string& descr, const std::string& shape, const std::string& data) {
  return with_dict("{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + shape + ", }\n",
                   data);
}

template <class T>
Tensor<T> load_bytes(const std::string& bytes) {
  const TemporaryFolder folder;
  return io::load_npy<T>(folder.holding(bytes), device());
}

template <class T>
Tensor<T> load(const std::filesystem::path& path) {
  return io::load_npy<T>(path);
}

TEST_CASE("a saved .npy file has the bytes that NumPy writes") {
  const TemporaryFolder folder;
  io::save_npy(folder / "x.npy", make<std::int32_t>({{1, 2}}).t());

  std::string dict = "{'descr': '<i4', 'fortran_order': False, 'shape': (2, 1), }";
  dict.resize(117, ' ');
  CHECK(contents_of(folder / "x.npy") == with_dict(dict + '\n', "\1\0\0\0\2\0\0\0"s));
}

TEST_CASE("any tensor comes back from .npy as it was") {
  const TemporaryFolder folder;
  std::mt19937 random{11};

  AllTypes::for_each([&]<class T>() {
    if (std::same_as<T, BFloat16>) return;
    for (int trial = 0; trial < 10; ++trial) {
      const AnyTensor x = random_bits(random, dtype_of<T>).to(device()).transpose(0, -1);
      io::save_npy(folder / "x.npy", x);
      check_identical(io::load_npy<T>(folder / "x.npy", device()), x);
    }
  });
  CHECK_ERROR(Error, "NumPy has no bfloat16", io::save_npy(folder / "x.npy", empty<BFloat16>({})));
}

TEST_CASE("each .npy version and order and spelling is read") {
  const std::string dict = R"({ "shape":(2L,3L,),'fortran_order':True,'descr':">i2"})";
  for (const int version : {1, 2, 3}) {
    const auto x = load_bytes<float>(
        with_dict(dict, "\0\1\0\4\0\2\0\5\0\3\xFF\xFEtail"s, static_cast<char>(version)));
    CHECK(x.device() == device());
    CHECK(x.is_contiguous());
    check_close(x, make({{1, 2, 3}, {4, 5, -2}}));
  }
  check_close(load_bytes<bool>(npy_file("|b1", "()", "\1")), make<bool>(true));
}

TEST_CASE("halves widen exactly") {
  constexpr double inf = std::numeric_limits<double>::infinity();
  std::string data;
  for (const unsigned bits : {0x3C00U, 0xC100U, 0x7BFFU, 0x0001U, 0x83FFU, 0xFC00U, 0x7E00U})
    data += little_endian(bits, 2);

  check_close(
      values_of(load_bytes<double>(npy_file("<f2", "(7,)", data))),
      {1, -2.5, 65504, 0x1p-24, -1023 * 0x1p-24, -inf, std::numeric_limits<double>::quiet_NaN()},
      {});
}

TEST_CASE("a conversion from .npy never changes an integer") {
  const auto scalar = [](const std::string& descr, std::uint64_t bits) {
    return npy_file(descr, "()", little_endian(bits, descr.back() - '0'));
  };
  CHECK(load_bytes<std::int64_t>(scalar("<u8", INT64_MAX)).item() == INT64_MAX);
  CHECK(load_bytes<std::uint8_t>(scalar("<i8", 255)).item() == 255);
  CHECK(load_bytes<float>(scalar("<i4", 1 << 24)).item() == 0x1p24F);

  check_rejected(load<std::int64_t>, scalar("<u8", UINT64_MAX),
                 "18446744073709551615, which int64 cannot");
  check_rejected(load<double>, scalar("<i8", INT64_MAX), "which float64 cannot; load it as int64");
  check_rejected(load<float>, scalar("<i4", (1 << 24) + 1), "16777217, which float32 cannot");
  check_rejected(load<std::uint8_t>, scalar("|i1", 0xFF), "-1, which uint8 cannot");
  check_rejected(load<bool>, scalar("|b1", 2), "2, which bool cannot");
  check_rejected(load<std::int32_t>, scalar("<f2", 0x3800), "0.5, which int32 cannot");
  check_rejected(load<std::int32_t>, scalar("<f2", 0x7E00), "nan, which int32 cannot");
}

TEST_CASE("a float from .npy may round but not overflow") {
  const auto scalar = [](double value) {
    return npy_file("<f8", "()", little_endian(std::bit_cast<std::uint64_t>(value), 8));
  };
  constexpr float inf = std::numeric_limits<float>::infinity();
  CHECK(load_bytes<float>(scalar(0.1)).item() == 0.1F);
  CHECK(load_bytes<float>(scalar(inf)).item() == inf);
  check_rejected(load<float>, scalar(-1e39), "which float32 cannot; load it as double");
  check_rejected(load<Half>, scalar(70'000), "which float16 cannot");
}

TEST_CASE("a second array in a .npy file is not dropped in silence") {
  const std::string one = npy_file("|u1", "(2,)", "12");
  check_rejected(load<float>, one + one, "more than one array");
}

TEST_CASE("a bad .npy file is refused with its cause") {
  const auto reject = [](const std::string& bytes, const char* cause) {
    check_rejected(load<float>, bytes, cause);
  };
  reject("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer");
  reject("<!DOCTYPE html>", "HTML");
  reject("PK\3\4 model/data.pkl", "it is a pickle");
  reject(with_dict("{'shape': " + std::string(60000, '(')), "expected a size");
  reject("1,2,3\n", "this is not a .npy file");
  reject(with_dict("{}  ", "", 4), "version 4.0");
  reject(with_dict("{'shape': ()}"), "must have descr");
  reject(with_dict("{'shape': (), 'shape': ()}"), "repeated key, \"shape\"");
  reject(with_dict("{'descr': [('a', '<f4')]}"), "records");
  reject(with_dict(std::string(70000, ' '), "", 2), "the limit is 65535");
  reject(npy_file("|O", "(1,)", "12345678"), "its dtype is \"|O\"");
  reject(npy_file("<c8", "(1,)", "12345678"), "its dtype is \"<c8\"");
  reject(npy_file("<f4", "(-1,)", ""), "expected a size");
  reject(npy_file("<f4", "(1,1,1,1,1,1,1,1,1)", "1234"), "more than 8 dimensions");
  reject(npy_file("<f4", "(99999999999999999999,)", ""), "overflows");
  reject(npy_file("<f4", "(4294967296, 4294967296)", ""), "overflows");
  reject(npy_file("<f4", "(1000000000000,)", "1234"), "truncated");

  const std::string whole = npy_file("<f4", "(2,)", "12345678");
  for (std::size_t size = 6; size < whole.size(); ++size)
    reject(whole.substr(0, size), "truncated");
}

}  // namespace devsel::test::npy_test
