#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/distributed/world.hpp>
#include <devsel/tensor/tensor.hpp>

// Checks that all ranks are making the same call.

namespace devsel::detail::mpi {

/// The FNV-1a hash. std::hash is not used because it may differ between the programs of one job.
inline std::uint64_t fingerprint(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

/// A description that is the same only for the same dtypes and shapes.
inline std::string describe(const std::vector<AnyTensor>& tensors) {
  std::string all;
  std::int64_t elements = 0;
  for (const AnyTensor& tensor : tensors) {
    all += fmt::format("{} {}", tensor.dtype(), tensor.shape());
    elements += tensor.numel();
  }
  if (tensors.size() == 1) return all;
  return fmt::format("{} tensors with {} elements (shapes #{:016x})", tensors.size(), elements,
                     fingerprint(all));
}

/// Waits for every rank, and throws on all of them unless they all pass the same `step`. Every
/// collective starts with this check, because mismatched MPI calls hang or give wrong results.
inline void check_ranks_match(std::string_view step) {
  // ~max(~x) is min(x), which equals max(x) only if all ranks have the same x.
  const auto own = static_cast<std::int64_t>(fingerprint(step));
  std::int64_t most[] = {own, ~own};
  check("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_INT64_T, MPI_MAX, world()));
  if (most[0] == ~most[1]) return;

  constexpr int width = 256;
  using Text = std::array<char, width>;
  Text text{};
  step.copy(text.data(), width - 1);
  std::vector<Text> steps(static_cast<std::size_t>(distributed::get_world_size()));
  check("MPI_Allgather",
        MPI_Allgather(text.data(), width, MPI_CHAR, steps.data(), width, MPI_CHAR, world()));

  const auto odd = std::find_if(steps.begin(), steps.end() - 1,
                                [&](const Text& other) { return other != steps[0]; });
  fail<Error>(
      "the ranks are out of step: rank 0 is at {}, but rank {} is at {}; every rank must make the "
      "same calls, with the same shapes",
      steps[0].data(), odd - steps.begin(), odd->data());
}

}  // namespace devsel::detail::mpi
