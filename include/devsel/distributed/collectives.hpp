#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <devsel/distributed/agreement.hpp>
#include <devsel/distributed/buckets.hpp>
#include <devsel/distributed/world.hpp>
#include <devsel/ops/arithmetic/in_place.hpp>

namespace devsel {
namespace distributed {

enum class ReduceOp : std::uint8_t { sum, avg, min, max };

constexpr std::string_view to_string(ReduceOp op) {
  constexpr std::string_view names[] = {"sum", "avg", "min", "max"};
  return names[static_cast<std::size_t>(op)];
}

}  // namespace distributed

namespace detail::mpi {

using distributed::ReduceOp;

inline MPI_Datatype datatype_of(DType dtype) {
  switch (dtype) {
    case DType::float32: return MPI_FLOAT;
    case DType::float64: return MPI_DOUBLE;
    case DType::int32: return MPI_INT32_T;
    case DType::int64: return MPI_INT64_T;
    case DType::int8: return MPI_INT8_T;
    case DType::uint8:
    case DType::boolean: return MPI_UINT8_T;
    case DType::float16:
    case DType::bfloat16: break;
  }
  return MPI_UINT16_T;  // Half-precision values are copied as they are, and reduced in float.
}

/// Waits until a message's values have arrived from their GPUs, and calls `send(data, count, type)`
/// on pieces whose sizes fit MPI's int.
template <class Send>
void in_pieces(const AnyTensor& message, Send send) {
  constexpr std::int64_t most = 1 << 27;
  handle_of(message)->storage->wait_for_host(Access::write);
  for (std::int64_t first = 0; first < message.numel(); first += most) {
    const AnyTensor piece = message.slice(0, first, first + most);
    send(handle_of(piece)->data(), static_cast<int>(piece.numel()), datatype_of(piece.dtype()));
  }
}

inline void broadcast_all(const char* op, const std::vector<AnyTensor>& tensors, int src) {
  const int size = distributed::get_world_size();
  if (src < 0 || src >= size) fail<Error>("{}: there is no rank {} among {}", op, src, size);
  if (size == 1) return;
  check_ranks_match(fmt::format("{} from rank {} of {}", op, src, describe(tensors)));

  const bool is_source = distributed::get_rank() == src;
  const Role role{.sends = is_source, .receives = !is_source};
  exchange_in_buckets(op, tensors, default_bucket_bytes, role, [&](const AnyTensor& message) {
    in_pieces(message, [&](void* data, int count, MPI_Datatype type) {
      check("MPI_Bcast", MPI_Bcast(data, count, type, src, world()));
    });
  });
}

/// The ranks must already have checked that their tensors match.
inline void reduce_all(const char* op, const std::vector<AnyTensor>& tensors, ReduceOp reduction,
                       std::size_t bucket_bytes) {
  MPI_Op combine = MPI_SUM;
  if (reduction == ReduceOp::min) combine = MPI_MIN;
  if (reduction == ReduceOp::max) combine = MPI_MAX;

  exchange_in_buckets(op, tensors, bucket_bytes, {}, [&](const AnyTensor& stored) {
    const AnyTensor message{widened(op, handle_of(stored))};
    in_pieces(message, [&](void* data, int count, MPI_Datatype type) {
      check("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, data, count, type, combine, world()));
    });
    if (reduction == ReduceOp::avg) {
      visit_dtype<ComputeFloats>(message.dtype(), [&]<class T>() {
        message.as<T>().div_(static_cast<T>(distributed::get_world_size()));
      });
    }
    if (message.dtype() != stored.dtype()) round_into(op, *handle_of(stored), *handle_of(message));
  });
}

}  // namespace detail::mpi

namespace distributed {

// Every rank must make these calls in the same order, from the thread that called `run`. A tensor
// may be on any device, is changed in place, and records no gradient.

/// Waits until every rank has called it.
inline void barrier() { detail::mpi::check_ranks_match("barrier"); }

/// Gives every rank the values that rank `src` has.
inline void broadcast(const AnyTensor& tensor, int src = 0) {
  detail::mpi::broadcast_all("broadcast", {tensor}, src);
}

/// Gives every rank the elementwise sum, mean, minimum or maximum of the ranks' tensors.
inline void all_reduce(const AnyTensor& tensor, ReduceOp op = ReduceOp::sum) {
  if (tensor.dtype() == DType::boolean && op == ReduceOp::sum) op = ReduceOp::max;
  if (op == ReduceOp::avg && !is_floating_point(tensor.dtype())) {
    detail::fail<Error>("all_reduce: avg needs floats, not {}; convert with .to<T>()",
                        tensor.dtype());
  }
  if (get_world_size() == 1) return;

  detail::mpi::check_ranks_match(
      fmt::format("all_reduce ({}) of {}", to_string(op), detail::mpi::describe({tensor})));
  detail::mpi::reduce_all("all_reduce", {tensor}, op, detail::mpi::default_bucket_bytes);
}

}  // namespace distributed
}  // namespace devsel
