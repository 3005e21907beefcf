#pragma once

// Attention as one kernel each way. No operand may be empty.

#include <array>
#include <cstddef>
#include <vector>

#include <devsel/ops/attention/cpu.hpp>
#include <devsel/ops/attention/problem.hpp>
#include <devsel/ops/common/widening.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/random/generator.hpp>
#include <devsel/tensor/gradient.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

template <class T>
class FusedAttention {
 public:
  static Tensor<T> run(const AttentionProblem<T>& problem) {
    const FusedAttention attention{problem};
    const Device device = problem.query.device();
    const Shape rows = problem.batch().with(problem.batch().dim(), problem.query.size(-2));
    Tensor<T> out = allocate<T>(op, rows.with(rows.dim(), problem.value.size(-1)), device);

    const bool records = needs_gradient(problem.query, problem.key, problem.value, problem.bias);
    const Tensor<T> scales = records ? allocate<T>(op, {rows.numel(), 2}, device) : Tensor<T>{};
    Launch launch{op, device};
    launch.run(Attend<T>{launch.write(out), launch.write(scales), attention.first_head(launch),
                         attention.heads(attention.batch_, {})});
    if (!records) return out;

    // The output is copied, so that the caller may change it in place.
    const std::vector<Handle> inputs{handle_of(problem.query), handle_of(problem.key),
                                     handle_of(problem.value), handle_or_null(problem.bias)};
    unsigned wanted = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i) wanted |= is_recorded(inputs[i]) ? 1U << i : 0;
    Recording::record_jointly(
        op, std::vector{handle_of(out)}, inputs,
        Rule{[attention, kept = out.clone(), scales, wanted](const Handle* grad, Handle* results) {
          attention.backward(Tensor<T>{*grad}, kept, scales, wanted, results);
        }});
    return out;
  }

 private:
  static constexpr const char* op = attention_op;
  using Gradients = std::array<Tensor<T>, 4>;  ///< Of the query, the key, the value and the bias.

  explicit FusedAttention(const AttentionProblem<T>& problem)
      : query_{autocast_operand(op, problem.query)},
        key_{autocast_operand(op, problem.key)},
        value_{autocast_operand(op, problem.value)},
        bias_{problem.bias},
        visible_{problem.visible},
        is_causal_{problem.is_causal},
        scale_{static_cast<T>(problem.scale)},
        scores_{problem.scores_shape()},
        batch_{problem.batch()} {
    if (problem.dropout_p > 0)
      dropout_ = DropoutMask<T>::with_probability(problem.dropout_p, generator().next_mask());
  }

  void backward(const Tensor<T>& grad, const Tensor<T>& out, const Tensor<T>& scales,
                unsigned wanted, Handle* results) const {
    const Tensor<T>* inputs[] = {&*query_, &*key_, &*value_, &*bias_};
    Gradients grads;
    Shape apart = batch_;
    Shape together = batch_;
    for (std::size_t i = 0; i < grads.size(); ++i) {
      if ((wanted >> i & 1U) == 0) continue;
      grads[i] = filled<T>(op, inputs[i]->shape(), 0, grad.device());
      results[i] = handle_of(grads[i]);
      for (int d = 0; d < batch_.dim(); ++d) {
        if (batch_layout(grads[i]).broadcast_stride(batch_, d) == 0) apart[d] = 1;
      }
    }
    for (int d = 0; d < batch_.dim(); ++d) together[d] /= apart[d];

    const Tensor<T> incoming = autocast_operand(op, as_contiguous(op, grad));
    Launch launch{op, grad.device()};
    const MatrixView<T> bias_grad = block_of(launch, grads[3]);
    launch.run(AttendGradient<T>{launch.write(grads[0]),
                                 launch.write(grads[1]),
                                 launch.write(grads[2]),
                                 launch.write(grads[3]),
                                 {bias_grad.row_stride, bias_grad.column_stride},
                                 launch.read(incoming),
                                 launch.read(out),
                                 launch.read(scales),
                                 first_head(launch),
                                 heads(apart, grads),
                                 heads(together, grads)});
  }

  /// The first matrix of `x`. A side of one element gets a stride of 0, so that it broadcasts.
  template <class U>
  static MatrixView<U> block_of(Launch& launch, const Tensor<U>& x) {
    if (!x.defined()) return {};
    return {launch.read(x), x.size(-2), x.size(-1), x.size(-2) == 1 ? 0 : x.stride(-2),
            x.size(-1) == 1 ? 0 : x.stride(-1)};
  }

  static Layout batch_layout(const AnyTensor& x) {
    return x.defined() ? Layout{batch_of(x.shape()), batch_of(x.strides())} : Layout{};
  }

  AttentionHead<T> first_head(Launch& launch) const {
    return {block_of(launch, *query_),
            block_of(launch, *key_),
            block_of(launch, *value_),
            block_of(launch, *bias_),
            block_of(launch, *visible_),
            is_causal_,
            scale_,
            dropout_};
  }

  /// Walks `batch`, which is the whole batch or has some of its sizes cut to 1.
  HeadWalk heads(const Shape& batch, const Gradients& grads) const {
    const Layout layouts[] = {batch_layout(*query_),
                              batch_layout(*key_),
                              batch_layout(*value_),
                              bias_->defined() ? batch_layout(*bias_) : batch_layout(*visible_),
                              {batch_of(scores_), batch_of(Layout::contiguous(scores_).strides)},
                              Layout::contiguous(batch_),
                              batch_layout(grads[0]),
                              batch_layout(grads[1]),
                              batch_layout(grads[2]),
                              batch_layout(grads[3])};
    const Layout* pointers[HeadPlace::count];
    for (int i = 0; i < HeadPlace::count; ++i) pointers[i] = &layouts[i];
    return HeadWalk::over(batch, pointers);
  }

  Saved<T> query_;
  Saved<T> key_;
  Saved<T> value_;
  Saved<T> bias_;
  Saved<bool> visible_;
  bool is_causal_;
  T scale_;
  DropoutMask<T> dropout_;
  Shape scores_;
  Shape batch_;
};

}  // namespace devsel::detail
