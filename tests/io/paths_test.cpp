#include <atomic>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include "io/files.hpp"

namespace devsel::test::paths_test {

namespace fs = std::filesystem;

TEST_CASE("a path may have any letters, which a message gives in UTF-8", "[io]") {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / u8"\u0432\u0435\u0441\u0430 \U0001F600.npy";
  CHECK_ERROR(Error, "\xD0\xB2\xD0\xB5\xD1\x81\xD0\xB0 \xF0\x9F\x98\x80.npy",
              io::load_npy<float>(path));

  io::save_npy(path, make({1}));
  io::save_npy(path, make({2}));
  check_values(io::load_npy<float>(path), {2});
  CHECK(folder.file_count() == 1);
  CHECK(fs::directory_iterator { folder.path() } -> path() == path);
}

TEST_CASE("an index names its shards in UTF-8", "[io]") {
  const TemporaryFolder folder;
  io::save_safetensors(folder.path() / u8"\u4E00", {{"x", make({5})}});
  std::ofstream{folder.path() / u8"\u4E8C.safetensors.index.json"}
      << R"({"weight_map": {"x": "\u4E00"}})";
  check_values(io::load_safetensors(folder.path()).at("x"), {5});
}

TEST_CASE("a folder, or a path that leads nowhere, is an error that says so", "[io]") {
  const TemporaryFolder folder;
  CHECK_ERROR(Error, "such file", io::load_npy<float>(folder / "missing"));
  CHECK_ERROR(Error, "it is a folder", io::load_npy<float>(folder.path()));
  CHECK_ERROR(Error, "such file", io::save_safetensors(folder / "missing/state", {}));
  CHECK_ERROR(Error, "it is a folder", io::save_safetensors(folder.path(), {}));
}

TEST_CASE("a save leaves a backup that is a hard link as it was", "[io]") {
  const TemporaryFolder folder;
  const fs::path path = folder.holding("the old file");
  fs::create_hard_link(path, folder / "twin");

  io::save_safetensors(path, {});
  CHECK(io::load_safetensors(path).empty());
  CHECK(contents_of(folder / "twin") == "the old file");
}

TEST_CASE("a file that is being saved over is always the whole of one save", "[io]") {
  const TemporaryFolder folder;
  const fs::path path = folder / "weights.npy";
  const auto save = [&](float value) { io::save_npy(path, full({50'000}, value, "cpu")); };
  save(0);

  std::atomic<bool> is_done = false;
  std::string failure;
  std::thread reader{[&] {
    try {
      while (!is_done) {
        const Tensor<float> x = io::load_npy<float>(path, "cpu");
        if (x.numel() != 50'000 || amin(x).item() != amax(x).item()) failure = "it is a mixture";
      }
    } catch (const Error& error) {
      failure = error.what();
    }
  }};
  for (int round = 1; round <= 10; ++round) CHECK_NOTHROW(save(static_cast<float>(round)));
  is_done = true;
  reader.join();
  INFO(failure);
  CHECK(failure.empty());
}

}  // namespace devsel::test::paths_test
