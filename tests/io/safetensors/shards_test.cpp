#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "io/files.hpp"

namespace devsel::test::shards_test {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr const char* index_name = "model.safetensors.index.json";

StateDict load(const fs::path& path) { return io::load_safetensors(path, device()); }

void save(const fs::path& path, const Names& names) {
  StateDict state;
  for (const std::string& name : names) state.set(name, make(1));
  io::save_safetensors(path, state);
}

fs::path write_index(const fs::path& path, std::string_view members) {
  std::ofstream{path} << R"({"weight_map": {)" << members << "}}";
  return path;
}

void check_gpt2(const StateDict& state) {
  CHECK(state.size() == 16);
  CHECK(state["h.0.mlp.c_fc.weight"].shape() == Shape{2, 8});
  for (const auto& [name, tensor] : state) {
    CHECK(tensor.device() == make(0).device());
    const auto count = static_cast<std::size_t>(tensor.numel());
    check_values(tensor, std::vector<double>(count, static_cast<double>(count)));
  }
}

TEST_CASE("shards that transformers wrote load by their index or their folder", "[io]") {
  check_gpt2(load(foreign_file("shards") / index_name));
  check_gpt2(load(foreign_file("shards")));
}

#ifndef _WIN32  // There, only an administrator can make a link.
TEST_CASE("a folder of links to blobs loads, as in Hugging Face's cache", "[io]") {
  const TemporaryFolder cache;
  fs::create_directories(cache / "blobs");
  fs::create_directories(cache / "snapshots/main");
  int count = 0;
  for (const fs::path& file : fs::directory_iterator{foreign_file("shards")}) {
    const std::string blob = fmt::format("blobs/{}", count++);
    fs::copy_file(file, cache / blob);
    fs::create_symlink("../../" + blob, cache / "snapshots/main" / file.filename());
  }
  check_gpt2(load(cache / "snapshots/main"));
  check_gpt2(load(cache / "snapshots/main" / index_name));
}
#endif

TEST_CASE("a shard whose name leaves the folder is refused", "[io]") {
  const TemporaryFolder folder;
  fs::create_directories(folder / "model/sub");
  save(folder / "outside", {"x"});
  for (const std::string& name :
       Names{"../outside", "sub/../../outside", "..", "/outside", "sub\\u0000"}) {
    const fs::path index = write_index(folder / "model/index", fmt::format(R"("x": "{}")", name));
    CHECK_ERROR(FormatError, "is outside its folder", load(index));
  }
}

TEST_CASE("an index must agree with its shards, which may hold more", "[io]") {
  const TemporaryFolder folder;
  save(folder / "a", {"x", "unlisted"});
  save(folder / "b", {"y"});
  save(folder / "c", {"z", "x"});
  const auto with = [&](const char* map) { return load(write_index(folder / "index", map)); };

  CHECK(with(R"("y": "b", "x": "a")").keys() == Names{"x", "unlisted", "y"});
  CHECK_ERROR(FormatError, R"("x" is not in "b")", with(R"("x": "b", "y": "a")"));
  CHECK_ERROR(FormatError, R"("x" is in both "a" and "c")", with(R"("x": "a", "z": "c")"));
  CHECK_ERROR(FormatError, R"(the shard "d" is missing)", with(R"("x": "a", "w": "d")"));
  CHECK_ERROR(FormatError, "it is the JSON", with(R"("x": "index")"));
  CHECK_ERROR(FormatError, "expected a string", with(R"("x": 1)"));
  CHECK_ERROR(FormatError, R"(no "weight_map")", with(""));
}

TEST_CASE("a folder's checkpoint is the usual one, or else the only one", "[io]") {
  const TemporaryFolder folder;
  CHECK_ERROR(Error, "no safetensors file or index", load(folder.path()));
  save(folder / "pytorch_model.bin", {});
  CHECK_ERROR(Error, "use load_torch", load(folder.path()));

  save(folder / "._adapter.safetensors", {});
  save(folder / "adapter.safetensors", {"a"});
  CHECK(load(folder.path()).keys() == Names{"a"});
  save(folder / "other.safetensors", {"b"});
  CHECK_ERROR(Error, "name the file to load", load(folder.path()));

  save(folder / "unet-00001-of-00001.safetensors", {"c"});
  CHECK_ERROR(Error, "but no index", load(folder.path()));
  write_index(folder / "unet.safetensors.index.json", R"("c": "unet-00001-of-00001.safetensors")");
  CHECK(load(folder.path()).keys() == Names{"c"});

  write_index(folder / index_name, R"("b": "other.safetensors")");
  CHECK(load(folder.path()).keys() == Names{"b"});
  save(folder / "model.safetensors", {"d"});
  CHECK(load(folder.path()).keys() == Names{"d"});
}

TEST_CASE("a damaged index is refused or read, and never crashes", "[io]") {
  const auto load_beside_shards = [](const fs::path& index) {
    fs::copy(foreign_file("shards"), index.parent_path(),
             fs::copy_options::recursive | fs::copy_options::skip_existing);
    load(index);
  };
  check_survives_mutation(load_beside_shards, contents_of(foreign_file("shards") / index_name));
}

}  // namespace devsel::test::shards_test
