#pragma once

#include <cstdint>

#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/ops/normalization/cpu/loops.hpp>
#include <devsel/ops/normalization/kernel/backward.hpp>

// All three gradients come from one pass over memory.

namespace devsel::detail {
namespace cpu {

template <class Weights, class T>
DEVSEL_ALWAYS_INLINE void write_input_gradient(const NormalizeBackward<Weights, T>& kernel,
                                               std::int64_t group, SumPair sums, bool bypasses) {
  const auto summary = kernel.summarize(group, sums);
  const Standardizer<T> standardize = kernel.used[group];

  for (std::int64_t run = 0; run < kernel.groups.outer; ++run) {
    const GroupPlace start = kernel.groups.at(run, group);
    const auto element = [&](std::int64_t i) DEVSEL_INLINE_LAMBDA {
      return kernel.element_with(start + i, summary, standardize);
    };
    write_run(kernel.out + start.index, kernel.groups.inner, bypasses, element,
              kernel.in + start.index, kernel.grad + start.index);
  }
}

/// A run has one weight, so the sums for the parameters give those for the input too.
template <class T>
DEVSEL_ALWAYS_INLINE SumPair sum_channels(const NormalizeBackward<WeightPerChannel, T>& kernel,
                                          std::int64_t group) {
  const GroupLayout groups = kernel.groups;
  const Standardizer<T> standardize = kernel.used[group];

  SumPair weighted{};
  SumPair of_channel{};
  for (std::int64_t run = 0; run < groups.outer; ++run) {
    const GroupPlace start = groups.at(run, group);
    const auto term = [&](std::int64_t i) DEVSEL_INLINE_LAMBDA {
      return kernel.parameter_term(start.index + i, standardize);
    };
    of_channel = of_channel + sum_run(groups.inner, term);
    if (!groups.has_adjacent_runs && run + 1 < groups.outer) continue;

    kernel.store_parameters(start.channel, of_channel);
    weighted = weighted + (of_channel * kernel.weight[start.channel]);
    of_channel = {};
  }
  return weighted;
}

/// The same for channels that are the columns of a matrix.
template <class T>
struct ColumnChannels : NormalizeBackward<WeightPerChannel, T> {
  using Base = NormalizeBackward<WeightPerChannel, T>;

  DEVSEL_ALWAYS_INLINE bool needs_sums() const { return true; }

  DEVSEL_ALWAYS_INLINE Sums<T> term(GroupPlace place) const {
    return this->parameter_term(place.index, this->used[place.group]);
  }

  DEVSEL_ALWAYS_INLINE typename Base::Summary summarize(std::int64_t group, SumPair sums) const {
    this->store_parameters(group, sums);
    return Base::summarize(group, sums * this->weight[group]);
  }
};

/// What each block of rows adds to the gradients of the bias and the weight.
template <class T>
struct BlockSums {
  GroupLayout groups;  ///< A run for each block, and a group for each column.
  T* biases;
  T* weights;
  const NormalizeBackward<WeightPerColumn, T>* backward;

  DEVSEL_ALWAYS_INLINE bool needs_sums() const { return true; }

  DEVSEL_ALWAYS_INLINE Sums<T> term(GroupPlace place) const {
    return {biases[place.index], weights[place.index]};
  }

  DEVSEL_ALWAYS_INLINE SumPair summarize(std::int64_t /*column*/, SumPair sums) const {
    return sums;
  }

  DEVSEL_ALWAYS_INLINE void store(std::int64_t column, SumPair sums) const {
    backward->store_parameters(column, sums);
  }
};

/// Returns a row's sums for the input's gradient, and adds its terms to `biases` and `weights`.
template <class T>
DEVSEL_ALWAYS_INLINE SumPair sum_row(const NormalizeBackward<WeightPerColumn, T>& kernel,
                                     std::int64_t row, T* biases, T* weights) {
  const std::int64_t width = kernel.groups.inner;
  const Standardizer<T> standardize = kernel.used[row];

  const auto term = [&](std::int64_t i) DEVSEL_INLINE_LAMBDA {
    const Sums<T> both = kernel.parameter_term((row * width) + i, standardize);
    biases[i] += both.first;
    weights[i] += both.second;
    return both * kernel.weight[i];
  };
  return sum_run(width, term);
}

}  // namespace cpu

template <class T>
void run_on_cpu(const NormalizeBackward<WeightPerChannel, T>& kernel) {
  if (kernel.groups.is_columns()) return cpu::run_columns<T>(cpu::ColumnChannels<T>{kernel});

  const auto run_group = [kernel](std::int64_t group, std::int64_t /*end*/, bool bypasses)
                             DEVSEL_INLINE_LAMBDA {
                               const SumPair sums = cpu::sum_channels(kernel, group);
                               if (kernel.out != nullptr)
                                 cpu::write_input_gradient(kernel, group, sums, bypasses);
                             };
  cpu::for_each_group_tile<T>(kernel.groups, 1, run_group);
}

/// Every row adds to every weight's gradient. So that the number of threads cannot change those
/// sums, the rows are summed in blocks whose size depends only on the shape.
template <class T>
void run_on_cpu(const NormalizeBackward<WeightPerColumn, T>& kernel) {
  const std::int64_t width = kernel.groups.inner;
  const std::int64_t block = smaller(larger(kernel.groups.count / 16, 4), 32);
  const std::int64_t blocks = divide_up(kernel.groups.count, block);

  const auto scratch = cpu::Scratch<T>::zeroed(2 * blocks * width);
  const cpu::BlockSums<T> totals{
      {blocks, width, 1}, scratch.data(), scratch.data() + (blocks * width), &kernel};

  const auto run_block = [=](std::int64_t first, std::int64_t end,
                             bool bypasses) DEVSEL_INLINE_LAMBDA {
    const std::int64_t offset = first / block * width;
    for (std::int64_t row = first; row < end; ++row) {
      const SumPair sums =
          cpu::sum_row(kernel, row, totals.biases + offset, totals.weights + offset);
      if (kernel.out != nullptr) cpu::write_input_gradient(kernel, row, sums, bypasses);
    }
  };
  cpu::for_each_group_tile<T>(kernel.groups, block, run_block);
  if (kernel.weight_gradient != nullptr) cpu::run_columns<T>(totals);
}

}  // namespace devsel::detail
