// devsel's matmul against OpenBLAS, on the CPU.
//
// devsel is timed through its public API, so its time includes checking the arguments and
// allocating the result. OpenBLAS reads the same operands, and writes into a buffer made in
// advance.

#include <cblas.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iterator>
#include <limits>
#include <stdexcept>

#include <devsel/cpu/isa.hpp>
#include <devsel/cpu/model.hpp>
#include <devsel/device.hpp>

#include "interleave.hpp"

namespace {

namespace ds = devsel;

struct Sizes {
  int m;
  int k;
  int n;
};

constexpr Sizes shapes[] = {{64, 64, 64},  {256, 256, 256}, {1024, 1024, 1024}, {2048, 2048, 2048},
                            {1, 784, 256}, {1, 4096, 4096}, {64, 784, 256},     {128, 384, 1536}};

template <class T>
struct Blas;

template <>
struct Blas<float> {
  static constexpr auto gemm = &cblas_sgemm;
  static constexpr auto gemv = &cblas_sgemv;
};

template <>
struct Blas<double> {
  static constexpr auto gemm = &cblas_dgemm;
  static constexpr auto gemv = &cblas_dgemv;
};

template <class T>
void openblas_matmul(Sizes sizes, bool transposed, const T* a, const T* b, T* out) {
  const auto [m, k, n] = sizes;

  // OpenBLAS's gemm is slow for a single row, so that goes to gemv, as it does in NumPy.
  if (m > 1) {
    Blas<T>::gemm(CblasRowMajor, CblasNoTrans, transposed ? CblasTrans : CblasNoTrans, m, n, k, 1,
                  a, k, b, transposed ? k : n, 0, out, n);
  } else if (transposed) {
    Blas<T>::gemv(CblasRowMajor, CblasNoTrans, n, k, 1, b, k, a, 1, 0, out, 1);
  } else {
    Blas<T>::gemv(CblasRowMajor, CblasTrans, k, n, 1, b, n, a, 1, 0, out, 1);
  }
}

/// Rounding errors in a sum of `depth` standard normal products grow about as fast as `depth`.
template <class T>
void check_agreement(const ds::Tensor<T>& ours, const ds::Tensor<T>& peer, int depth) {
  const T tolerance = 8 * std::numeric_limits<T>::epsilon() * static_cast<T>(depth);
  const T* left = ours.data_ptr();
  const T* right = peer.data_ptr();

  for (std::int64_t i = 0; i < peer.numel(); ++i) {
    if (std::abs(left[i] - right[i]) <= tolerance) continue;
    throw std::runtime_error(
        fmt::format("element {} is {} in devsel and {} in OpenBLAS", i, left[i], right[i]));
  }
}

/// Prints one row, and returns its ratio.
template <class T>
double compare_shape(Sizes sizes, bool transposed, int threads) {
  const auto [m, k, n] = sizes;
  const ds::Tensor<T> a = ds::randn<T>({m, k}, "cpu");
  const ds::Tensor<T> b =
      transposed ? ds::randn<T>({n, k}, "cpu").transpose(0, 1) : ds::randn<T>({k, n}, "cpu");
  ds::Tensor<T> peer_out = ds::empty<T>({m, n}, "cpu");

  const peers::Comparison result = peers::compare(
      [&] { ds::matmul(a, b); },
      [sizes, transposed, a = a.data_ptr(), b = b.data_ptr(), out = peer_out.data_ptr()] {
        openblas_matmul<T>(sizes, transposed, a, b, out);
      },
      threads > 1);
  check_agreement(ds::matmul(a, b), peer_out, k);

  const double gigaflop = 2e-9 * m * k * n;
  fmt::print("{:>5} {:>5} {:>5}  {:<10} {:>8.1f} {:>9.1f} {:>6.2f}  {:.2f} to {:.2f}\n", m, k, n,
             transposed ? "transposed" : "plain", gigaflop / result.our_seconds,
             gigaflop / result.peer_seconds, result.speedup.median, result.speedup.lower,
             result.speedup.upper);
  std::fflush(stdout);
  return result.speedup.median;
}

template <class T>
void compare_all_shapes(int threads) {
  ds::set_num_threads(threads);
  openblas_set_num_threads(threads);
  peers::wait_for_workers_to_sleep();

  fmt::print("\n{}, {} thread{}, GFLOP/s\n", ds::to_string(ds::dtype_of<T>), threads,
             threads == 1 ? "" : "s");
  fmt::print("    M     K     N  B            devsel  OpenBLAS  ratio  quartiles\n");

  double sum_of_logs = 0;
  for (const Sizes sizes : shapes) {
    for (const bool transposed : {false, true}) {
      sum_of_logs += std::log(compare_shape<T>(sizes, transposed, threads));
    }
  }
  fmt::print("Geometric mean of the ratios: {:.2f}\n",
             std::exp(sum_of_logs / (2 * std::size(shapes))));
}

void print_machine() {
  namespace cpu = ds::detail::cpu;
  fmt::print("CPU:      {}\n", cpu::model_name());
  fmt::print("devsel:   {} kernels\n", cpu::to_string(cpu::active_isa()));
  fmt::print("OpenBLAS: {} kernels ({})\n", openblas_get_corename(), openblas_get_config());

  if (std::getenv("OPENBLAS_CORETYPE") != nullptr) {
    fmt::print(
        "OPENBLAS_CORETYPE is set, so those may not be OpenBLAS's best kernels for this CPU.\n");
  }
}

}  // namespace

int main() {
  try {
    print_machine();
    ds::manual_seed(0);

    const int available = ds::get_num_threads();
    for (const int threads : {1, 2}) {
      if (threads > available) {
        fmt::print("\nOnly one thread is available, so the comparison on two is left out.\n");
        break;
      }
      compare_all_shapes<float>(threads);
      compare_all_shapes<double>(threads);
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "peer_gemm_openblas: {}\n", error.what());
    return EXIT_FAILURE;
  }
}
