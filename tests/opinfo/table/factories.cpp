// New tensors, whether of fixed or of random values.

#include "../table.hpp"

namespace opinfo {
namespace {

constexpr const char* sized = "size, dtype=T, device='cpu', requires_grad=False";
constexpr const char* alike = "input, dtype=T, device='cpu', memory_format=None";

template <class T>
ds::Tensor<T> range_of(const ArgumentsOf<T>& in) {
  if (!in.has("end")) return ds::arange<T>(in.scalar("start"));
  return ds::arange<T>(in.scalar("start"), in.scalar("end"), in.scalar("step"));
}

void add_fixed(Table& table) {
  table.add<Elements>("empty", sized, []<class T>(const ArgumentsOf<T>& in) {
    return ds::empty<T>(in.shape("size"));
  });
  table.add<Elements>("zeros", sized, []<class T>(const ArgumentsOf<T>& in) {
    return ds::zeros<T>(in.shape("size"));
  });
  table.add<Elements>("ones", sized, []<class T>(const ArgumentsOf<T>& in) {
    return ds::ones<T>(in.shape("size"));
  });
  table.add<Elements>("full", "size, value, dtype=T, device='cpu'",
                      []<class T>(const ArgumentsOf<T>& in) {
                        return ds::full<T>(in.shape("size"), in.scalar("value"));
                      });
  table.add<Numbers>(
      "scalar_tensor", "value, dtype=T, device='cpu', requires_grad=False",
      []<class T>(const ArgumentsOf<T>& in) { return ds::full<T>({}, in.scalar("value")); });
  table.add<Elements>("empty_strided", "size, stride, dtype=T, device='cpu', requires_grad=False",
                      []<class T>(const ArgumentsOf<T>& in) {
                        return ds::empty_strided<T>(in.shape("size"), in.shape("stride"));
                      });

  table.add<Elements>("empty_like", alike, [](auto& in) { return ds::empty_like(in.x()); });
  table.add<Elements>("zeros_like", alike, [](auto& in) { return ds::zeros_like(in.x()); });
  table.add<Elements>("ones_like", alike, [](auto& in) { return ds::ones_like(in.x()); });
  table.add<Elements>("full_like", "input, value, dtype=T, device='cpu'",
                      [](auto& in) { return ds::full_like(in.x(), in.scalar("value")); });

  table.add<Numbers>("arange", "start, end=None, step=1, dtype=T, device='cpu'",
                     [](auto& in) { return range_of(in); });
  table.add<Floats>("linspace", "start, end, steps, dtype=T, device='cpu'",
                    []<class T>(const ArgumentsOf<T>& in) {
                      return ds::linspace<T>(in.real("start"), in.real("end"), in.integer("steps"));
                    });
  table.add<Elements>("eye", "n, m=None, dtype=T, device='cpu', requires_grad=False",
                      []<class T>(const ArgumentsOf<T>& in) {
                        return in.has("m") ? ds::eye<T>(in.integer("n"), in.integer("m"))
                                           : ds::eye<T>(in.integer("n"));
                      });

  table.add<Elements>("fill", "input, value",
                      [](auto& in) { return in.x().clone().fill_(in.scalar("value")); });
  table.add<Elements>("zero_", "input", [](auto& in) { return in.x().clone().zero_(); });
  table.add<Elements>("copy_", "input, other",
                      [](auto& in) { return in.target().copy_(in.tensor("other")); });
}

template <class T>
ds::Tensor<T> integers_of(const ArgumentsOf<T>& in) {
  if (!in.has("size")) return ds::randint<T>(in.integer("low"), in.shape("high"));
  return ds::randint<T>(in.integer("low"), in.integer("high"), in.shape("size"));
}

template <class T>
ds::Tensor<T> normal_of(const ArgumentsOf<T>& in) {
  if (in.has("size")) return ds::normal<T>(in.real("mean"), in.real("std"), in.shape("size"));
  if (!in["mean"].tensor.defined()) return ds::normal(in.real("mean"), in.tensor("std"));
  return in.with("std", [&](auto&& deviation) { return ds::normal(in.tensor("mean"), deviation); });
}

void add_random(Table& table) {
  table.add<Floats>("rand", sized, []<class T>(const ArgumentsOf<T>& in) {
    return ds::rand<T>(in.shape("size"));
  });
  table.add<Floats>("randn", sized, []<class T>(const ArgumentsOf<T>& in) {
    return ds::randn<T>(in.shape("size"));
  });
  table.add<Floats>("rand_like", alike, [](auto& in) { return ds::rand_like(in.x()); });
  table.add<Floats>("randn_like", alike, [](auto& in) { return ds::randn_like(in.x()); });
  table.add<Numbers>("randint", "low, high, size=None, dtype=T, device='cpu'",
                     [](auto& in) { return integers_of(in); });
  table.add<Integers>("randperm", "n", [](auto& in) { return ds::randperm(in.integer("n")); });

  for (const char* name : {"normal", "normal.number_mean"}) {
    table.add<Floats>(name, "mean, std, size=None, dtype=T, device='cpu', layout=torch.strided",
                      [](auto& in) { return normal_of(in); });
  }
  table.add<Floats>("normal.in_place", "input, mean, std", [](auto& in) {
    return ds::nn::init::normal_(in.x().clone(), in.real("mean"), in.real("std"));
  });
  table.add<Floats>("uniform", "input, low, high", [](auto& in) {
    return ds::nn::init::uniform_(in.x().clone(), in.real("low"), in.real("high"));
  });
  table.unary<Floats>("bernoulli", [](auto&& x) { return ds::bernoulli(x); });
  table.add<Floats>("multinomial", "input, num_samples, replacement=False", [](auto& in) {
    return ds::multinomial(in.x(), in.integer("num_samples"), in.flag("replacement"));
  });

  const char* dropped = "input, p=0.5, training=True";
  table.add<Floats>("dropout", dropped, [](auto& in) {
    return ds::dropout(in.x(), in.real("p"), in.flag("training"));
  });
  table.add<Floats>("dropout1d", dropped, [](auto& in) {
    return ds::dropout1d(in.x(), in.real("p"), in.flag("training"));
  });
  table.add<Floats>("dropout2d", dropped, [](auto& in) {
    return ds::dropout2d(in.x(), in.real("p"), in.flag("training"));
  });
  table.add<Floats>("dropout3d", dropped, [](auto& in) {
    return ds::dropout3d(in.x(), in.real("p"), in.flag("training"));
  });
}

}  // namespace

void add_factories(Table& table) {
  add_fixed(table);
  add_random(table);
}

}  // namespace opinfo
