#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <devsel/nn/module/any_module.hpp>
#include <devsel/nn/module/module.hpp>

namespace devsel {
namespace detail {

/// Owns any module that maps one Tensor<T> to another.
template <class T>
class Layer {
 public:
  template <class Given, std::derived_from<nn::ModuleBase> M = std::remove_cvref_t<Given>>
  Layer(Given&& module)
      : module_{owned<M>(std::forward<Given>(module))},
        forward_{[](nn::ModuleBase& base, const Tensor<T>& x) -> Tensor<T> {
          return static_cast<M&>(base)(x);
        }} {}

  /// Moves the module into a new Layer. It is const because an initializer_list's items are.
  Layer take() const { return Layer{std::move(module_), forward_}; }

  const AnyModule& module() const { return module_; }
  Tensor<T> operator()(const Tensor<T>& x) const { return forward_(*module_, x); }

 private:
  using Forward = Tensor<T> (*)(nn::ModuleBase&, const Tensor<T>&);

  Layer(AnyModule module, Forward forward) : module_{std::move(module)}, forward_{forward} {}

  template <class M, class Given>
  static std::unique_ptr<M> owned(Given&& module) {
    constexpr bool can_take = std::is_constructible_v<M, Given>;
    static_assert(can_take,
                  "devsel: a module cannot be copied into a Sequential; pass a temporary, or "
                  "std::move one that is not const");
    if constexpr (can_take) return std::make_unique<M>(std::forward<Given>(module));
    return nullptr;
  }

  mutable AnyModule module_;
  Forward forward_;
};

template <class T>
struct NestingCheck {
  using Type = T;
  static_assert(sizeof(T) == 0,
                "devsel: Clang would merge these two Sequentials; nest one with append(), or move "
                "one with =");
};

/// The position of item `index`, which counts from the end if it is negative.
inline std::size_t checked_position(const char* container, std::int64_t index, std::size_t size) {
  const auto count = static_cast<std::int64_t>(size);
  if (index < -count || index >= count) {
    fail<ShapeError>("{}: index {} is out of range for {} modules", container, index, size);
  }
  return static_cast<std::size_t>(index < 0 ? index + count : index);
}

}  // namespace detail

namespace nn {

/// Runs its layers in turn. They are named "0", "1" and so on.
template <Element T = float>
class Sequential : public Module<Sequential<T>> {
 public:
  Sequential() = default;

  // An initializer_list and not a variadic template, so that Sequential{Sequential{...}} nests.
  Sequential(std::initializer_list<detail::Layer<T>> layers) {
    for (const detail::Layer<T>& layer : layers) layers_.push_back(layer.take());
  }

  Sequential& append(detail::Layer<T> layer) {
    layers_.push_back(std::move(layer));
    return *this;
  }

  std::size_t size() const { return layers_.size(); }

  ModuleBase& operator[](std::int64_t index) const {
    return *layers_[detail::checked_position("Sequential", index, size())].module();
  }

  /// A layer cast to its concrete type: `model.at<Linear<float>>(0).weight`.
  template <class M>
  M& at(std::int64_t index) const {
    const detail::Layer<T>& layer = layers_[detail::checked_position("Sequential", index, size())];
    if (M* typed = layer.module().template as<M>()) return *typed;
    detail::fail<Error>("Sequential: layer {} is a {}, not this {}", index,
                        (*layer.module()).type_name(), detail::bare_type_name<M>());
  }

  Tensor<T> forward(Tensor<T> x) const {
    for (const detail::Layer<T>& layer : layers_) x = layer(x);
    return x;
  }

  void members(Members& members) override {
    for (std::size_t i = 0; i < size(); ++i) members.child(std::to_string(i), *layers_[i].module());
  }

 private:
  std::vector<detail::Layer<T>> layers_;
};

#ifdef __clang__
// Clang reads X{X{...}} as X{...}, and calls no constructor in which we could notice. Where the
// element type is deduced, this guide can at least refuse it.
template <class T>
explicit Sequential(Sequential<T>&&) -> Sequential<typename detail::NestingCheck<T>::Type>;
#endif

}  // namespace nn
}  // namespace devsel
