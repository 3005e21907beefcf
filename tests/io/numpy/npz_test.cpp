#include <cstdint>
#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "io/zip/archives.hpp"

namespace devsel::test::npz_test {

using namespace std::string_literals;

StateDict load(const std::filesystem::path& path) { return io::load_npz(path, device()); }

std::string npy_file(std::string_view shape, const std::string& data) {
  const std::string dict = fmt::format("{{'descr':'|u1','fortran_order':False,'shape':{}}}", shape);
  return "\x93NUMPY\1\0"s + little_endian(dict.size(), 2) + dict + data;
}

void check_arrays(const StateDict& state) {
  CHECK(state.keys() == std::vector<std::string>{"float32", "float64", "int32", "int64", "uint8",
                                                 "bool", "float16", "fortran", "layer/é", "empty"});
  for (const auto& [name, tensor] : state) {
    CHECK(tensor.device() == make(0).device());
    CHECK(tensor.is_contiguous());
    if (tensor.dim() != 1) continue;
    CHECK(std::string{to_string(tensor.dtype())} == name);
    check_values(tensor, {1, 0, 1});
  }
  check_identical(state["fortran"], counting<double>({2, 3}));
  check_identical(state["layer/é"], make(0.5));
  check_identical(state["empty"], counting<std::int32_t>({2, 0}));
}

TEST_CASE("what np.savez and np.savez_compressed write is read", "[io]") {
  check_arrays(load(foreign_file("stored.npz")));
#ifdef DEVSEL_WITH_ZLIB
  check_arrays(load(foreign_file("deflated.npz")));
#else
  CHECK_ERROR(FormatError, "built without zlib", load(foreign_file("deflated.npz")));
#endif
  CHECK(io::load_npz(foreign_file("stored.npz"), "meta")["fortran"].shape() == Shape{2, 3});
}

TEST_CASE("load_npz widens narrow integers on request", "[io]") {
  CHECK_ERROR(FormatError, "pass io::widen_integers", load(foreign_file("narrow.npz")));

  const StateDict state = io::load_npz(foreign_file("narrow.npz"), device(), io::widen_integers);
  check_identical(state["int8"], make<std::int8_t>({-128, 1}));
  check_identical(state["int16"], make<std::int32_t>({-32768, 1}));
  check_identical(state["uint16"], make<std::int32_t>({65535, 1}));
  check_identical(state["uint32"], make<std::int64_t>({4294967295, 1}));
}

TEST_CASE("an array that cannot be read is named", "[io]") {
  CHECK_ERROR(FormatError, R"("labels" has dtype "<U3")", load(foreign_file("strings.npz")));
  CHECK_ERROR(FormatError, R"(in the array "table")", load(foreign_file("records.npz")));
  check_rejected(load, zip_file({{"x.npy", "text"}}), R"("x" lacks NumPy's signature)");
  check_rejected(load, zip_file({{"x.npy", npy_file("(3,)", "ab")}}), R"("x" has 2 bytes of data)");
  check_rejected(load, zip_file({{"x.npy", npy_file("(4294967296,4294967296)", "")}}),
                 "do not make shape");
}

TEST_CASE("files beside the arrays are passed over, but there must be an array", "[io]") {
  const TemporaryFolder folder;
  const std::string bytes =
      zip_file({{"notes.txt"}, {"x.npy", npy_file("(1,)", "\7")}, {"__MACOSX/._x.npy"}});
  CHECK(load(folder.holding(bytes)).keys() == std::vector<std::string>{"x"});
  CHECK_ERROR(FormatError, "use load_torch", load(foreign_file("tensor.pt")));
  check_rejected(load, npy_file("(1,)", "\7"), "use load_npy");
}

TEST_CASE("save_npz keeps the names, the order and every bit", "[io]") {
  const TemporaryFolder folder;
  std::mt19937 random{1};
  StateDict state{{"transposed é", counting({2, 3}).transpose(0, 1)}, {"", make(1)}};
  for (int i = 0; i < 70; ++i) {
    state.set(std::to_string(70 - i), random_bits(random, static_cast<DType>(i % 7)).to(device()));
  }

  io::save_npz(folder / "x.npz", state);
  const StateDict again = load(folder / "x.npz");
  REQUIRE(again.keys() == state.keys());
  for (const auto& [name, tensor] : again) check_identical(tensor, state[name]);

  io::save_npz(folder / "x.npz", {});
  CHECK(contents_of(folder / "x.npz") == "PK\5\6" + std::string(18, '\0'));
  CHECK(load(folder / "x.npz").empty());
}

TEST_CASE("save_npz writes more than 65535 arrays", "[io]") {
  const TemporaryFolder folder;
  const Tensor<float> one = ones({1}, Device{});
  StateDict state;
  for (int i = 0; i < 65'537; ++i) state.set(std::to_string(i), one);
  io::save_npz(folder / "x.npz", state);
  CHECK(io::load_npz(folder / "x.npz").size() == state.size());
}

TEST_CASE("a save_npz that fails leaves the old file", "[io]") {
  const TemporaryFolder folder;
  const auto save = [&](const std::string& name, const AnyTensor& tensor) {
    io::save_npz(folder.holding("old"), {{"first", make(1)}, {name, tensor}});
  };
  CHECK_ERROR(Error, R"("x" is bfloat16)", save("x", empty<BFloat16>({})));
  CHECK_ERROR(Error, "must be UTF-8", save("\xFF", make(1)));
  CHECK_ERROR(Error, "none of them zero", save("a\0b"s, make(1)));
  CHECK_ERROR(Error, "at most 65531 bytes", save(std::string(65'532, 'x'), make(1)));
  CHECK_ERROR(DeviceError, "meta", save("x", empty<float>({1}, "meta")));
  CHECK(contents_of(folder / "input") == "old");
  CHECK(folder.file_count() == 1);
}

TEST_CASE("a damaged .npz file is refused, or gives the same arrays", "[io]") {
  const auto load_and_check = [](const std::filesystem::path& path) {
    check_identical(load(path)["fortran"], counting<double>({2, 3}));
  };
  check_rejects_truncation(load, contents_of(foreign_file("stored.npz")));
  check_survives_mutation(load_and_check, contents_of(foreign_file("stored.npz")));
  check_survives_mutation(load_and_check, contents_of(foreign_file("deflated.npz")));
}

}  // namespace devsel::test::npz_test
