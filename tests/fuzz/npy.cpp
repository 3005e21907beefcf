#include <devsel/io/numpy/npy.hpp>
#include <devsel/ops/factories/factories.hpp>

#include "target.hpp"

namespace devsel::fuzz {
namespace {

template <class T>
void try_as(std::string_view bytes) {
  const auto tensor = unless_refused([&] { return io::load_npy<T>(holding(bytes)); });
  if (!tensor) return;

  io::save_npy(scratch(), *tensor);
  require(are_identical(io::load_npy<T>(scratch()), *tensor), "a saved copy reads the same");
}

}  // namespace

void write_seeds(const fs::path& corpus) {
  io::save_npy(corpus / "seed-matrix", tensor<float>({{1, 2, 3}, {4, 5, 6}}));
  io::save_npy(corpus / "seed-scalar", tensor<double>(0.5));
  io::save_npy(corpus / "seed-empty", empty<std::int32_t>({2, 0}));
  io::save_npy(corpus / "seed-integers", tensor<std::int64_t>({-1, 1}));
  io::save_npy(corpus / "seed-mask", tensor<bool>({true, false}));
  io::save_npy(corpus / "seed-halves", tensor<Half>({1.5, -2}));
}

void try_input(std::string_view bytes) {
  try_as<float>(bytes);
  try_as<Half>(bytes);
  try_as<std::int64_t>(bytes);
  try_as<bool>(bytes);
}

}  // namespace devsel::fuzz
