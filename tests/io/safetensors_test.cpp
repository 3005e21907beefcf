#include <sys/resource.h>
#include <sys/stat.h>
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <vector>

#include "io/files.hpp"

namespace devsel::test::safetensors_test {

namespace fs = std::filesystem;
using namespace std::string_literals;

StateDict round_trip(const StateDict& state) {
  const TemporaryFolder folder;
  io::save_safetensors(folder / "state", state);
  return io::load_safetensors(folder / "state", device());
}

/// Makes writes past `bytes` fail, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_{std::signal(SIGXFSZ, SIG_IGN)} {
    getrlimit(RLIMIT_FSIZE, &outer_);
    const rlimit lowered{bytes, outer_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered);
  }

  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &outer_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit outer_{};
};

TEST_CASE("safetensors keeps every dtype, and the order of the entries", "[io]") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const StateDict state{{"mask", make<bool>({true, false, true})},
                        {"float", make<float>({{1.5F, -infinity}, {1e-42F, 3}})},
                        {"byte", make<std::uint8_t>({0, 255})},
                        {"double", make<double>({0.1})},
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
  CHECK(state.get<std::int32_t>("é😀/\t").item() == 258);
  CHECK(state.get<std::uint8_t>("first").item() == 7);
}

TEST_CASE("a save that fails leaves the old file whole, and nothing else", "[io]") {
  const TemporaryFolder folder;
  const fs::path path = folder.holding("the old file");
  const StateDict state{{"x", counting({1000})}};

  const std::string message = message_of<Error>([&] {
    const FileSizeLimit limit{1000};
    io::save_safetensors(path, state);
  });
  check_contains(message, "cannot write \"" + path.string());
  CHECK(contents_of(path) == "the old file");
  CHECK(folder.file_count() == 1);
}

TEST_CASE("a save keeps the old file's permissions, and goes through a link", "[io]") {
  const TemporaryFolder folder;
  const fs::path path = folder.holding("the old file");
  const fs::perms permissions = fs::perms::owner_all | fs::perms::group_write;
  fs::permissions(path, permissions);
  fs::create_symlink(path.filename(), folder / "latest");

  io::save_safetensors(folder / "latest", {{"x", make({5})}});
  check_values(io::load_safetensors(path).at("x"), {5});
  CHECK(fs::is_symlink(folder / "latest"));
  CHECK(fs::status(path).permissions() == permissions);
  CHECK(folder.file_count() == 2);
}

TEST_CASE("a path that is not a regular file is an error, not a wait", "[io]") {
  const TemporaryFolder folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);

  CHECK_ERROR(Error, "No such file", io::load_safetensors(folder / "missing"));
  CHECK_ERROR(Error, "it is a folder", io::load_safetensors(folder.path()));
  CHECK_ERROR(Error, "not a regular file", io::load_safetensors(folder / "pipe"));
  CHECK_ERROR(Error, "No such file", io::save_safetensors(folder / "missing/state", {}));
  CHECK_ERROR(Error, "it is a folder", io::save_safetensors(folder.path(), {}));
  CHECK_ERROR(Error, "not a regular file", io::save_safetensors(folder / "pipe", {}));
}

}  // namespace devsel::test::safetensors_test
