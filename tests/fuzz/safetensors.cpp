#include <devsel/io/safetensors/safetensors.hpp>
#include <devsel/ops/factories/factories.hpp>

#include "target.hpp"

namespace devsel::fuzz {

void write_seeds(const fs::path& corpus) {
  io::save_safetensors(corpus / "seed-nothing", {});
  io::save_safetensors(corpus / "seed-bytes", {{"x", tensor<std::uint8_t>({1, 2})}});
  io::save_safetensors(corpus / "seed-halves",
                       {{"a", tensor<Half>({1.5, -2})}, {"b", tensor<BFloat16>(3)}},
                       {{"format", "pt"}, {"\"é\"\n", "😀"}});
  io::save_safetensors(corpus / "seed-mixed", {{"weight", tensor<float>({{1, 2}, {3, 4}})},
                                               {"steps", tensor<std::int64_t>(7)},
                                               {"mask", tensor<bool>({true, false})},
                                               {"none", empty<double>({2, 0})}});
}

void try_input(std::string_view bytes) {
  const fs::path& path = holding(bytes);
  const auto exact = unless_refused([&] { return io::load_safetensors(path); });
  const auto state = unless_refused(
      [&] { return io::load_safetensors(path, DeviceType::cpu, io::widen_integers); });
  require(state || !exact, "widening refuses nothing more");
  if (!state) return;

  const io::Metadata metadata = io::load_safetensors_metadata(path);
  io::save_safetensors(path, *state, metadata);
  const StateDict again = io::load_safetensors(path);

  require(io::load_safetensors_metadata(path) == metadata, "a saved copy has the same metadata");
  require(again.keys() == state->keys(), "a saved copy has the same names");
  for (const auto& [name, tensor] : again) {
    require(are_identical(tensor, state->at(name)), "a saved copy has the same tensors");
  }
}

}  // namespace devsel::fuzz
