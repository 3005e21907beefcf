#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <devsel/data/batch_source.hpp>
#include <devsel/distributed/agreement.hpp>
#include <devsel/distributed/collectives.hpp>
#include <devsel/nn/module/module_base.hpp>
#include <devsel/ops/random/generator.hpp>

namespace devsel::distributed {

/// This rank's part of each epoch, for a loader's `.shard`.
inline data::Shard shard() { return {.index = get_rank(), .count = get_world_size()}; }

/// Gives every rank the parameters and buffers that rank `src` has. From then on the ranks draw
/// different random numbers, even from one seed.
inline void broadcast_parameters(const nn::ModuleBase& model, int src = 0) {
  std::vector<AnyTensor> tensors = model.parameters();
  for (const AnyTensor& buffer : model.buffers()) tensors.push_back(buffer);
  detail::mpi::broadcast_all("broadcast_parameters", tensors, src);

  detail::process_generator().rank = static_cast<std::uint64_t>(get_rank());
  detail::process_generator().follows_rank = true;
}

/// Replaces each gradient with its mean over the ranks. Call it between backward and the step. A
/// gradient that a rank does not have counts as zeros. If no rank has it, it stays undefined.
inline void average_gradients(const nn::ModuleBase& model,
                              std::size_t bucket_bytes = detail::mpi::default_bucket_bytes) {
  namespace mpi = detail::mpi;
  constexpr const char* op = "average_gradients";
  if (get_world_size() == 1) return;

  const std::vector<AnyTensor> parameters = model.parameters();
  mpi::check_ranks_match(
      fmt::format("{} of {} in buckets of {} bytes", op, mpi::describe(parameters), bucket_bytes));

  std::vector<std::uint8_t> is_used(parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) is_used[i] = parameters[i].grad().defined();
  mpi::check("MPI_Allreduce",
             MPI_Allreduce(MPI_IN_PLACE, is_used.data(), static_cast<int>(is_used.size()),
                           MPI_UINT8_T, MPI_MAX, mpi::world()));

  std::vector<AnyTensor> gradients;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (is_used[i] == 0) continue;
    detail::TensorState& parameter = *handle_of(parameters[i]);
    if (parameter.grad == nullptr) {
      parameter.grad = detail::allocate(op, parameter.shape(), parameter.dtype, parameter.device());
      detail::fill_with_float(op, *parameter.grad, 0);
    }
    gradients.emplace_back(parameter.grad);
  }
  mpi::reduce_all(op, gradients, ReduceOp::avg, bucket_bytes);
}

}  // namespace devsel::distributed
