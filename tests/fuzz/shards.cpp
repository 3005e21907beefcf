#include <string_view>

#include <devsel/io/safetensors/safetensors.hpp>

#include "target.hpp"

// An input is the index in a folder of real shards.

namespace devsel::fuzz {
namespace {

struct Checkpoint {
  fs::path folder = scratch().string() + "-shards";

  Checkpoint() { fs::copy(foreign_file("shards"), folder, fs::copy_options::recursive); }
  ~Checkpoint() { fs::remove_all(folder); }
};

}  // namespace

void write_seeds(const fs::path& corpus) {
  copy_seeds(corpus, {"shards/model.safetensors.index.json"});
}

void try_input(std::string_view bytes) {
  static const Checkpoint checkpoint;
  write_file(checkpoint.folder / "model.safetensors.index.json", bytes);
  unless_refused([&] { return io::load_safetensors(checkpoint.folder); });
}

}  // namespace devsel::fuzz
