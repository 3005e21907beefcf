#pragma once

#include <optional>

#include <devsel/graph/aten/factories.hpp>
#include <devsel/ops/arithmetic/arithmetic.hpp>
#include <devsel/ops/factories/factories.hpp>
#include <devsel/ops/random/dropout.hpp>
#include <devsel/ops/random/random.hpp>
#include <devsel/ops/sampling/sampling.hpp>
#include <devsel/ops/sort/sort.hpp>

namespace devsel::detail::graph::aten {

template <class T>
Tensor<T> filled(const Shape& shape, In<T> value, Device device) {
  if (value.device().is_cpu() && !value.requires_grad())
    return full<T>(shape, value.item(), device);
  return value.expand(shape).clone().to(device);
}

DEVSEL_INLINE void add_constants(Table& table) {
  using Size = const Shape&;

  // `empty` gives zeros, so that a file cannot read what the program's memory held before.
  table.add<StorableTypes>(
      "zeros|empty|new_zeros|new_empty(self=None, size)",
      []<class T>(Any /*like*/, Size size, Device device) { return zeros<T>(size, device); });
  table.add<StorableTypes>(
      "ones|new_ones(self=None, size)",
      []<class T>(Any /*like*/, Size size, Device device) { return ones<T>(size, device); });
  table.add<StorableTypes>("full|new_full(self=None, size, fill_value)",
                           []<class T>(Any /*like*/, Size size, In<T> value, Device device) {
                             return filled(size, value, device);
                           });
  table.add<StorableTypes>("scalar_tensor(s)", []<class T>(In<T> value, Device device) {
    return filled({}, value, device);
  });

  table.add<StorableTypes>("zeros_like|empty_like|zero(self)", []<class T>(Any x, Device device) {
    return zeros<T>(x.shape(), device);
  });
  table.add<StorableTypes>(
      "ones_like(self)", []<class T>(Any x, Device device) { return ones<T>(x.shape(), device); });
  constexpr auto full_like = []<class T>(Any x, In<T> value, Device device) {
    return filled(x.shape(), value, device);
  };
  table.add<StorableTypes>("full_like(self, fill_value)", full_like);
  table.add<StorableTypes>("fill(self, value)", full_like);

  table.add<NumberTypes>("arange(start=0, end, step=1)",
                         []<class T>(Wide<T> start, Wide<T> end, Wide<T> step, Device device) {
                           return arange<T>(start, end, step, device);
                         });
  table.add("linspace(start, end, steps)",
            []<class T>(double start, double end, Int steps, Device device) {
              return linspace<T>(start, end, steps, device);
            });
  table.add<ElementTypes>("eye(n, m=None)",
                          []<class T>(Int rows, std::optional<Int> columns, Device device) {
                            return eye<T>(rows, columns.value_or(rows), device);
                          });
}

DEVSEL_INLINE void add_random(Table& table) {
  table.add("rand(size)",
            []<class T>(const Shape& size, Device device) { return rand<T>(size, device); });
  table.add("randn(size)",
            []<class T>(const Shape& size, Device device) { return randn<T>(size, device); });
  table.add("rand_like(self)",
            []<class T>(Any x, Device device) { return rand<T>(x.shape(), device); });
  table.add("randn_like(self)",
            []<class T>(Any x, Device device) { return randn<T>(x.shape(), device); });
  table.add<NumberTypes>("randint(low=0, high, size)",
                         []<class T>(Int low, Int high, const Shape& size, Device device) {
                           return randint<T>(low, high, size, device);
                         });
  table.add<TypeList<Int>>("randperm(n)",
                           []<class T>(Int n, Device device) { return randperm<T>(n, device); });

  table.add("uniform(self, from=0, to=1, generator==None)",
            []<class T>(Any x, double low, double high, Device device) {
              return (rand<T>(x.shape(), device) * (high - low)) + low;
            });
  table.add("normal|normal_functional(self, mean=0, std=1, generator==None)",
            []<class T>(Any x, double mean, double deviation, Device device) {
              return normal<T>(mean, deviation, x.shape(), device);
            });
  table.add("bernoulli(self, p=None, generator==None)", []<class T>(In<T> x, In<T> p) {
    return bernoulli(p.defined() ? p.to(x.device()).expand(x.shape()) : x);
  });
  table.add(Dispatch::by_input,
            "multinomial(self, num_samples, replacement=False, generator==None)",
            []<class T>(In<T> weights, Int count, bool replacement) {
              return multinomial(weights, count, replacement);
            });

  table.view("dropout|feature_dropout|alpha_dropout|feature_alpha_dropout(input, p, train==False)",
             [](Any x, double /*p*/) { return x; });
  table.add("dropout|native_dropout(input, p, train)",
            []<class T>(In<T> x, double p, std::optional<bool> train) {
              return dropout(x, p, train.value_or(true));
            });
  table.add("feature_dropout(input, p, train)", []<class T>(In<T> x, double p, bool train) {
    return dropout1d(x.reshape({x.size(0), x.size(1), x.shape().product(2, x.dim())}), p, train)
        .view(x.shape());
  });
}

DEVSEL_INLINE void add_factories(Table& table) {
  add_constants(table);
  add_random(table);
}

}  // namespace devsel::detail::graph::aten
