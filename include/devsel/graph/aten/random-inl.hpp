#pragma once

#include <optional>
#include <vector>

#include <devsel/graph/aten/random.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/math/unary.hpp>
#include <devsel/ops/random/dropout.hpp>
#include <devsel/ops/random/random.hpp>
#include <devsel/ops/sampling/sampling.hpp>
#include <devsel/ops/sort/sort.hpp>

namespace devsel::detail::graph::aten {

DEVSEL_INLINE void add_random(Table& table) {
  table.add<FloatTypes>("rand(size)", []<class T>(const Shape& size, Device device) {
    return rand<T>(size, device);
  });
  table.add("randn(size)",
            []<class T>(const Shape& size, Device device) { return randn<T>(size, device); });
  table.add<FloatTypes>("rand_like(self)",
                        []<class T>(Any x, Device device) { return rand<T>(x.shape(), device); });
  table.add("randn_like(self)",
            []<class T>(Any x, Device device) { return randn<T>(x.shape(), device); });
  table.add<NumberTypes>("randint(low=0, high, size)",
                         []<class T>(Int low, Int high, const Shape& size, Device device) {
                           return randint<T>(low, high, size, device);
                         });
  table.add<NumberTypes>("randint_like(self, low=0, high)",
                         []<class T>(Any x, Int low, Int high, Device device) {
                           return randint<T>(low, high, x.shape(), device);
                         });
  table.add<NumberTypes>("randperm(n)",
                         []<class T>(Int n, Device device) { return randperm(n, device).to<T>(); });

  table.add("uniform(self, from=0, to=1, generator==None)",
            []<class T>(Any x, double low, double high, Device device) {
              return (rand<T>(x.shape(), device) * (high - low)) + low;
            });
  table.add("normal|normal_functional(self, mean=0, std=1, generator==None)",
            []<class T>(Any x, double mean, double deviation, Device device) {
              return normal<T>(mean, deviation, x.shape(), device);
            });
  table.add("normal(mean, std=1, size=None, generator==None)",
            []<class T>(In<T> mean, In<T> deviation, std::optional<Shape> size, Device device) {
              const Shape shape =
                  size.value_or(broadcast_shape("normal", mean.shape(), deviation.shape()));
              return (randn<T>(shape, device) * deviation.detach()) + mean.detach();
            });
  table.add("exponential(self, lambd=1, generator==None)",
            []<class T>(Any x, double rate, Device device) {
              return log(1 - rand<T>(x.shape(), device)) / -rate;
            });
  table.add("bernoulli.default(self, generator==None)",
            []<class T>(In<T> p) { return bernoulli(p.detach()); });
  table.add<ComputeTypes>(
      "bernoulli.p|bernoulli.float|bernoulli.Tensor(self, p=0.5, generator==None)",
      []<class T>(Any x, In<double> p) {
        return bernoulli(p.detach().to(x.device()).expand(x.shape())).to<T>();
      });
  table.add(Dispatch::by_input,
            "multinomial(self, num_samples, replacement=False, generator==None)",
            []<class T>(In<T> weights, Int count, bool replacement) {
              return multinomial(weights, count, replacement);
            });

  table.view("dropout|feature_dropout|alpha_dropout|feature_alpha_dropout(input, p, train==False)",
             [](Any x, double /*p*/) { return x; });
  table.add("dropout(input, p, train)",
            []<class T>(In<T> x, double p, bool train) { return dropout(x, p, train); });
  table.add("native_dropout(input, p, train)",
            []<class T>(In<T> x, double p, std::optional<bool> train, const OpCall& call) {
              if (!wants_other_results(call, 1))
                return std::vector<AnyTensor>{dropout(x, p, train.value_or(true))};
              const Tensor<T> factors = dropout(ones_like(x), p, train.value_or(true));
              return std::vector<AnyTensor>{x * factors, factors.template to<bool>()};
            });
  table.add("feature_dropout(input, p, train)", []<class T>(In<T> x, double p, bool train) {
    return dropout1d(x.reshape({x.size(0), x.size(1), x.shape().product(2, x.dim())}), p, train)
        .view(x.shape());
  });
}

}  // namespace devsel::detail::graph::aten
