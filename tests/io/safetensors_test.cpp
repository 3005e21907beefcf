#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include <devsel/runtime/memory/host_memory.hpp>

#include "io/files.hpp"

namespace devsel::test::safetensors_test {

using namespace std::string_literals;

StateDict round_trip(const StateDict& state) {
  const TemporaryFolder folder;
  io::save_safetensors(folder / "state", state);
  return io::load_safetensors(folder / "state", device());
}

std::string random_text(std::mt19937& random) {
  constexpr const char* pieces[] = {"a", ".", "\"", "\\", "\n", "\1", "}", "é", "😀"};
  std::string text;
  for (auto left = random() % 5; left > 0; --left) text += pieces[random() % std::size(pieces)];
  return text;
}

TEST_CASE("safetensors keeps every dtype, and the order of the entries", "[io]") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const StateDict state{{"mask", make<bool>({true, false, true})},
                        {"float", make<float>({{1.5F, -infinity}, {1e-42F, 3}})},
                        {"byte", make<std::uint8_t>({0, 255})},
                        {"double", make<double>({0.1})},
                        {"half", tensor<Half>({0x1p-24, -65504}, device())},
                        {"brain", tensor<BFloat16>(0x1p127, device())},
                        {"int", make<std::int32_t>({INT32_MIN, 7})},
                        {"scalar", make<std::int64_t>(INT64_MAX - 1)},
                        {"empty", zeros<float>({2, 0, 3}, device())}};

  const StateDict loaded = round_trip(state);
  REQUIRE(loaded.keys() == state.keys());
  for (const auto& [name, tensor] : loaded) {
    CHECK(tensor.device() == device());
    check_close(tensor, state.at(name), Tolerance{});
  }
  CHECK(loaded.get<std::int64_t>("scalar").item() == INT64_MAX - 1);
  CHECK(round_trip({}).empty());
}

TEST_CASE("a random state comes back from safetensors bit for bit", "[io]") {
  const TemporaryFolder folder;
  for (unsigned seed = 0; seed < 40; ++seed) {
    INFO("seed: " << seed);
    std::mt19937 random{seed};
    StateDict state;
    io::Metadata metadata;
    for (auto left = random() % 6; left > 0; --left) {
      const auto dtype = static_cast<DType>(random() % detail::ElementTypes::size);
      state.set(random_text(random), random_bits(random, dtype).to(device()));
      metadata[random_text(random)] = random_text(random);
    }

    io::save_safetensors(folder / "state", state, metadata);
    const StateDict loaded = io::load_safetensors(folder / "state", device());
    CHECK(io::load_safetensors_metadata(folder / "state") == metadata);
    REQUIRE(loaded.keys() == state.keys());
    for (const auto& [name, tensor] : loaded) check_identical(tensor, state.at(name));
  }
}

TEST_CASE("safetensors widens narrow integers on request", "[io]") {
  const std::string json = R"({"a":{"dtype":"I8","shape":[3],"data_offsets":[0,3]},)"
                           R"("b":{"dtype":"I16","shape":[1,2],"data_offsets":[3,7]},)"
                           R"("c":{"dtype":"U16","shape":[],"data_offsets":[7,9]},)"
                           R"("d":{"dtype":"U32","shape":[1],"data_offsets":[9,13]}})";
  const std::string data = "\x80\x7F\xFF\0\x80\2\1\xFF\xFF\xFF\xFF\xFF\xFF"s;

  const TemporaryFolder folder;
  const StateDict state = io::load_safetensors(folder.holding(safetensors_file(json, data)),
                                               device(), io::widen_integers);
  check_close(state.at("a"), make<std::int8_t>({-128, 127, -1}));
  check_close(state.at("b"), make<std::int32_t>({{-32768, 258}}));
  check_close(state.at("c"), make<std::int32_t>(65535));
  check_close(state.at("d"), make<std::int64_t>({4'294'967'295}));
}

TEST_CASE("loading a tensor of middling size reserves no huge pages", "[io]") {
  const TemporaryFolder folder;
  io::save_safetensors(folder / "state", {{"x", zeros<std::uint8_t>({700'000})}});
  detail::host_allocator().empty_cache();
  const std::size_t reserved = detail::host_allocator().stats().reserved;

  const StateDict state = io::load_safetensors(folder / "state", device());
  CHECK(detail::host_allocator().stats().reserved == reserved);
}

TEST_CASE("safetensors saves the values that a view shows", "[io]") {
  const Tensor<float> x = counting({2, 3}).requires_grad_();
  const StateDict loaded =
      round_trip({{"transposed", x.t()}, {"row", x[1]}, {"repeated", x[0][2].expand({3})}});

  check_values(loaded.at("transposed"), {0, 3, 1, 4, 2, 5});
  check_values(loaded.at("row"), {3, 4, 5});
  check_values(loaded.at("repeated"), {2, 2, 2});
}

TEST_CASE("safetensors keeps any UTF-8 name, and refuses the rest", "[io]") {
  for (const std::string& name : {""s, "a \"b\" \\ \n\0"s, "é層😀"s}) {
    CHECK(round_trip({{name, make({1})}}).keys() == std::vector{name});
  }
  CHECK_ERROR(Error, "not valid UTF-8", round_trip({{"caf\xE9", make({1})}}));
  CHECK_ERROR(Error, "not valid UTF-8", io::save_safetensors({}, {}, {{"by", "Ren\xE9"}}));
  CHECK_ERROR(Error, "reserved", round_trip({{"__metadata__", make({1})}}));
}

TEST_CASE("a saved header is padded with spaces, and the widest data comes first", "[io]") {
  const TemporaryFolder folder;
  io::save_safetensors(folder / "state",
                       {{"a", make<std::uint8_t>({7})}, {"bc", make<std::int32_t>({258})}});

  const std::string json = R"({"a":{"dtype":"U8","shape":[1],"data_offsets":[4,5]},)"
                           R"("bc":{"dtype":"I32","shape":[1],"data_offsets":[0,4]}}     )";
  CHECK(contents_of(folder / "state") == safetensors_file(json, "\2\1\0\0\7"s));
}

TEST_CASE("safetensors reads a file that PyTorch saved", "[io]") {
  const StateDict state = io::load_safetensors(file("fixtures/cnn.safetensors"), device());
  CHECK(state.size() == 16);
  CHECK(state.get<float>("4.weight").shape() == Shape{32, 16, 3, 3});
  CHECK(state.get<std::int64_t>("1.num_batches_tracked").item() == 469);  // One epoch's batches.
}

TEST_CASE("safetensors reads what other writers may put in a header", "[io]") {
  const std::string metadata = GENERATE(as<std::string>{}, "null", "{}", R"({"format": "pt"})");
  const std::string json = R"( { "__metadata__" : )" + metadata + R"(,
      "\u00e9\ud83d\ude00\/\t": {"data_offsets": [1, 5], "shape": [], "dtype": "I32",
                                 "extra": [-1.5e+3, true, false, null, {"a": "}"}]},
      "first": {"dtype": "U8", "shape": [1], "data_offsets": [0, 1]} } )";

  const TemporaryFolder folder;
  const StateDict state =
      io::load_safetensors(folder.holding(safetensors_file(json, "\7\2\1\0\0"s)));
  CHECK(state.size() == 2);
  CHECK(io::load_safetensors_metadata(folder / "input") ==
        (contains(metadata, "pt") ? io::Metadata{{"format", "pt"}} : io::Metadata{}));
  CHECK(state.get<std::int32_t>("é😀/\t").item() == 258);
  CHECK(state.get<std::uint8_t>("first").item() == 7);
}

}  // namespace devsel::test::safetensors_test
