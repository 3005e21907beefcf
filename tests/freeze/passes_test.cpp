#include <cstdint>
#include <functional>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "freeze/frozen_checks.hpp"

namespace devsel::test::freeze_passes_test {

using Floats = Tensor<float>;

Floats weights(const Shape& shape) {
  return (randn(shape) / std::sqrt(static_cast<float>(shape.product(1, shape.dim())))).to(device());
}

std::function<Floats(const Floats&)> norm_for(std::int64_t channels) {
  return [means = weights({channels}), variances = (rand({channels}) + 0.5).to(device()),
          gain = weights({channels}), bias = weights({channels})](const Floats& x) {
    return batch_norm(x, means, variances, gain, bias);
  };
}

TEST_CASE("constants are folded, and unused results dropped") {
  const auto table = weights({3, 3});
  const std::string plan = checked_plan(
      [&](const Floats& x) {
        (void)exp(x);
        return x * softmax(matmul(table, table), 0);
      },
      {3});
  check_contains(plan, "1 steps");
}

TEST_CASE("a residual block is two steps between its first and last") {
  const auto first = weights({20, 3, 3, 3});
  const auto second = weights({20, 20, 1, 1});
  const auto norm = norm_for(20);
  const std::string plan = checked_plan(
      [&](const Floats& x) {
        const Floats skip = max_pool2d(relu(norm(conv2d(x, first))), 2);
        Floats y = norm(conv2d(skip, second));
        y += skip;
        return adaptive_avg_pool2d(relu_(y), 1);
      },
      {2, 3, 8, 9});
  check_plan_has(plan, {"conv2d + batch_norm + relu (packed)", "conv2d + batch_norm + add_ + relu_",
                        "4 steps"});
}

TEST_CASE("a chain of elementwise ops is one step, and stores nothing between") {
  const auto gelu_by_hand = [](const Floats& x) {
    return 0.5 * x * (1 + tanh(0.79788 * (x + (0.044715 * x * x * x))));
  };
  check_plan_has(checked_plan(gelu_by_hand, {3, 700}), {"1 steps"});
  checked_plan(
      [](Floats x) {
        for (int i = 0; i < 40; ++i) x = sin(x) + x[0];
        return x;
      },
      {2, 3});
}

TEST_CASE("norms that are spelled out are recognised, and their look-alikes are not") {
  const auto gain = weights({6});
  const auto bias = weights({6});
  const auto root_mean_square = [](const Floats& x, std::int64_t dim) {
    return sqrt(mean(square(x), dim, true) + 1e-5);
  };
  const auto plan_of = [](auto function) { return checked_plan(function, {2, 6, 6}); };

  check_plan_has(plan_of([&](const Floats& x) {
                   return gain * (x * rsqrt(mean(pow(x, 2), -1, true) + 1e-6));
                 }),
                 {"rms_norm", "1 steps"});
  check_plan_has(plan_of([&](const Floats& x) {
                   const Floats center = mean(x, -1, true);
                   return ((x - center) / root_mean_square(x - center, -1) * gain) + bias;
                 }),
                 {"layer_norm", "1 steps"});

  plan_of([&](const Floats& x) { return x / root_mean_square(x, -1) * gain.unsqueeze(1); });
  plan_of([&](const Floats& x) { return x / root_mean_square(x, 1); });
  plan_of([&](const Floats& x) { return x / root_mean_square(x, -1).transpose(1, 2); });
  plan_of([&](const Floats& x) { return x / root_mean_square(x - mean(x, -1, true), -1); });
  plan_of([&](const Floats& x) {
    const Floats y = x * 2;
    const Floats root = root_mean_square(y, -1);
    y[0].zero_();
    return y / root;
  });
}

TEST_CASE("attention that is spelled out is recognised") {
  constexpr float hidden = -std::numeric_limits<float>::infinity();
  const auto future = triu(ones<bool>({5, 5}, device()), 1);
  const std::function<Floats(const Floats&, const Floats&)> masks[] = {
      [](const Floats& scores, const Floats& /*x*/) { return scores; },
      [](const Floats& scores, const Floats& /*x*/) { return scores / 2; },
      [](const Floats& scores, const Floats& x) {
        return (scores * 0.5) + x[0].select(1, 0).select(2, 0).reshape({2, 1, 1, 5});
      },
      [&](const Floats& scores, const Floats& /*x*/) {
        return masked_fill(scores / 2, future, hidden);
      },
      [&](const Floats& scores, const Floats& x) {
        return where((!future) | (x[0].slice(3, 0, 1) > 0), scores, hidden);
      }};

  for (const auto& mask : masks) {
    const std::string plan = checked_plan(
        [&](const Floats& x) {
          return matmul(softmax(mask(matmul(x[0], x[1].transpose(2, 3)), x), -1), x[2]);
        },
        {3, 2, 3, 5, 4});
    check_plan_has(plan, {"scaled_dot_product_attention"});
    CHECK((device().is_cuda() || !contains(plan, "softmax")));
  }
  checked_plan([&](const Floats& x) { return matmul(softmax(matmul(x[0], x[1]), -1).t(), x[2]); },
               {3, 4, 4});
}

TEST_CASE("the arena reuses the memory of results that are no longer needed") {
  const auto arena_for = [](int layers) {
    const std::string plan = checked_plan(
        [=](Floats x) {
          for (int i = 0; i < layers; ++i) x = softmax(x, 0);
          return x;
        },
        {device().is_cpu() ? 50'000 : 500});
    return plan.substr(plan.find("arena"));
  };
  CHECK(arena_for(3) == arena_for(9));
  CHECK(arena_for(3) != arena_for(2));
}

TEST_CASE("NaN and infinity pass through fused steps") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const auto filter = ones({1, 1, 1, 1}, device());
  const auto model = [&](const Floats& x) {
    return max_pool2d(relu(conv2d(x.expand({1, 1, 1, 6}), filter.expand({2, 1, 1, 1}))), {1, 2});
  };
  const auto x = make({1, std::numeric_limits<float>::quiet_NaN(), infinity, 0, -infinity, -1});
  check_close(freeze(model, zeros_like(x))(x), model(x));
}

TEST_CASE("every method of convolution agrees with the ordinary one", "[isa]") {
  if (device().is_cuda()) return;  // It has no such methods.
  // Which of the two convolutions takes the sum depends on their order.
  const auto plans_for = [](const Shape& input, const Shape& kernel,
                            const ConvolutionOptions& options) {
    const auto weight = weights(kernel);
    const auto bias = weights({kernel[0]});
    const auto skip = randn(conv2d(zeros(input), weight, {}, options).shape());
    const auto identity = eye(kernel[0]).view({kernel[0], kernel[0], 1, 1});

    std::string plans;
    for (const bool is_last : {false, true}) {
      plans += checked_plan(
          [&](const Floats& x) {
            const auto residual = [&] { return conv2d(skip * x.flatten()[0], identity); };
            const Floats earlier = is_last ? residual() : Floats{};
            const Floats y = conv2d(x, weight, bias, options);
            return silu(relu(y + (is_last ? earlier : residual())));
          },
          input);
    }
    return plans;
  };

  // The size at which each method is the fastest depends on the instruction set.
  std::string plans;
  for (const std::int64_t size : {7, 9, 13})
    plans += plans_for({1, 67, size, size + 1}, {85, 67, 3, 3}, {});
  check_contains(plans, "Winograd 2x2");
  check_contains(plans_for({2, 67, 19, 16}, {85, 67, 3, 3}, {.padding = 1}), "Winograd 4x4");
  check_contains(plans_for({2, 70, 9, 12}, {70, 1, 5, 5}, {.padding = 2, .groups = 70}),
                 "depthwise");
  plans_for({1, 1100, 2, 3}, {70, 1100, 2, 2}, {.padding = 1});
  plans_for({1, 200, 5, 5}, {5, 200, 3, 3}, {.stride = 2});
  plans_for({3, 20, 12, 12}, {70, 20, 1, 1}, {});
}

/// Builds a network from random layers, each of which may read any earlier result.
class RandomNetwork {
 public:
  explicit RandomNetwork(unsigned seed) : random_{seed} {
    manual_seed(seed);
    input = {pick(1, 2), channels(), pick(1, size_), pick(1, size_)};
    std::vector<Floats> results{zeros(input, device())};
    for (std::int64_t count = pick(2, 9); count > 0; --count) {
      layers_.push_back(layer_after(results));
      results.push_back(layers_.back()(results));
    }
    extra_output_ = static_cast<std::size_t>(pick(0, std::ssize(results) - 1));
  }

  std::vector<Floats> operator()(const Floats& x) const {
    std::vector<Floats> results{x * 1};
    for (const Layer& layer : layers_) results.push_back(layer(results));
    return {results.back(), results[extra_output_]};
  }

  Shape input;

 private:
  using Results = std::vector<Floats>;
  using Layer = std::function<Floats(const Results&)>;

  std::int64_t pick(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(random_() % static_cast<unsigned>(most - least + 1));
  }
  std::int64_t channels() {
    return device().is_cuda() || pick(0, 1) == 0 ? pick(1, 5) : pick(14, 40);
  }

  Layer convolution_after(const Floats& x) {
    const std::int64_t groups = pick(0, 2) == 0 ? x.size(1) : x.size(1) % 2 == 0 ? pick(1, 2) : 1;
    const std::int64_t filters = groups == 1 ? channels() : groups * pick(1, 2);
    const Size2d kernel{pick(1, 3), pick(1, 3)};
    const Size2d dilation{pick(1, 4) / 4 + 1, pick(1, 4) / 4 + 1};
    const Size2d padding{(dilation[0] * (kernel[0] - 1) / 2) + 1,
                         (dilation[1] * (kernel[1] - 1) / 2) + (kernel[1] % 2 == 0 ? 1 : 0)};
    const ConvolutionOptions options{.stride = {pick(1, 2), pick(1, 2)},
                                     .padding = padding,
                                     .dilation = dilation,
                                     .groups = groups};
    return [=, weight = weights({filters, x.size(1) / groups, kernel[0], kernel[1]}),
            bias = pick(0, 1) == 0 ? Floats{} : weights({filters})](const Results& all) {
      return conv2d(all.back(), weight, bias, options);
    };
  }

  Layer layer_after(const Results& results) {
    const Floats& x = results.back();
    std::size_t other = results.size() - 1;
    for (std::size_t i = 0; i < results.size(); ++i)
      other = results[i].shape() == x.shape() && pick(0, 1) == 0 ? i : other;
    Shape broadcast = x.shape();
    for (std::int64_t& size : broadcast) size = pick(0, 1) == 0 ? 1 : size;

    switch (pick(0, 21)) {
      case 0: return [norm = norm_for(x.size(1))](const Results& all) { return norm(all.back()); };
      case 1: return [](const Results& all) { return relu(all.back()); };
      case 2: return [](const Results& all) { return relu_(all.back()); };
      case 3: return [](const Results& all) { return hardtanh(all.back()); };
      case 4:
        return
            [](const Results& all) { return all.back() * sigmoid(mean(all.back(), {2, 3}, true)); };
      case 5: return [=](const Results& all) { return all.back() + all[other]; };
      case 6: return [=](const Results& all) { return all.back().add_(tanh(all[other])); };
      case 7: return [c = weights(broadcast)](const Results& all) { return (all.back() - c) / 2; };
      case 8: return [c = weights(broadcast)](const Results& all) { return c * all.back(); };
      case 9:
        return [](const Results& all) {
          return max_pool2d(all.back(), 3, {.stride = 2, .padding = 1, .ceil_mode = true});
        };
      case 10: return [=](const Results& all) { return cat({all.back(), all[other]}, 1); };
      case 11:
        return [](const Results& all) {
          return all.back().slice(1, all.back().size(1) / 2).transpose(2, 3);
        };
      case 12:
        return
            [](const Results& all) { return gelu(all.back().flatten(1)).view(all.back().shape()); };
      case 13:
        return [=](const Results& all) {
          return all[other].select(1, 0).mul_(2), exp(-abs(all.back()));
        };
      case 14:
        return [w = weights({channels(), x.size(1)})](const Results& all) {
          return linear(all.back().permute(0, 2, 3, 1), w).permute(0, 3, 1, 2);
        };
      case 15:
        return [w = weights({pick(1, 5), x.size(3)})](const Results& all) {
          return linear(all.back(), w);
        };
      default: return convolution_after(x);
    }
  }

  std::mt19937 random_;
  std::int64_t size_ = device().is_cpu() ? 12 : 4;
  std::vector<Layer> layers_;
  std::size_t extra_output_ = 0;
};

TEST_CASE("random networks give the same results when they are frozen", "[isa]") {
  for (unsigned seed = 0; seed < (device().is_cpu() ? 300U : 15U); ++seed) {
    const RandomNetwork network{seed};
    auto frozen = freeze(network, randn(network.input).to(device()));
    INFO("seed " << seed << '\n' << frozen.str());

    const auto x = randn(network.input).to(device());
    const std::vector<Floats> expected = network(x);
    const std::vector<Floats> actual = frozen(x);
    for (std::size_t i = 0; i < expected.size(); ++i) check_follows(actual[i], expected[i]);
  }
}

}  // namespace devsel::test::freeze_passes_test
