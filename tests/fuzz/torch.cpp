#include <string_view>

#include <devsel/io/torch/torch.hpp>

#include "target.hpp"

// Whole files. Those without checksums let a mutation reach the pickle; see also pickle.cpp.

namespace devsel::fuzz {

void write_seeds(const fs::path& corpus) {
  copy_seeds(corpus, {"legacy_2.pt", "legacy_4.pt", "no_checksums.pt", "deflated.pt", "narrow.pt"});
}

void try_input(std::string_view bytes) {
  const auto state = unless_refused(
      [&] { return io::load_torch(holding(bytes), DeviceType::cpu, io::widen_integers); });
  if (!state) return;

  for (const auto& [name, tensor] : *state) require_within_storage(tensor);
}

}  // namespace devsel::fuzz
