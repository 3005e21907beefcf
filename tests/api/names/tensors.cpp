#include "use.hpp"

namespace names {

static_assert(ds::FloatingPoint<double> && !ds::FloatingPoint<int> &&
              std::same_as<ds::compute_t<ds::Half>, float> &&
              std::same_as<ds::compute_t<double>, double>);
static_assert(ds::Storable<ds::Half> && ds::HalfPrecision<ds::Half> && ds::Element<bool> &&
              ds::Number<int>);

void dtypes(ds::DType dtype) {
  using enum ds::DType;
  are<ds::DType>(float32, float64, int32, int64, uint8, boolean, float16, bfloat16, int8,
                 ds::dtype_of<float>);
  are<std::string_view>(ds::to_string(dtype), fmt::format("{}", dtype));
  are<std::size_t>(ds::element_size(dtype));
  are<bool>(ds::is_floating_point(dtype));
  are<float>(static_cast<float>(ds::Half{1.5F}), static_cast<float>(ds::BFloat16{1.5F}));
}

void shapes(ds::Shape shape, ds::Size2d size) {
  are<ds::Shape>(ds::Shape{}, ds::Shape{2, 3}, std::vector<int>{2, 3}, shape.with(0, 1),
                 shape.without(0));
  are<ds::Shape::value_type>(shape.size(), shape.dim(), shape[0], *shape.begin(), shape.numel(),
                             shape.product(0, 1), size.height, size.width, ds::max_dims);
  are<bool>(shape.empty(), shape.begin() == shape.end(), shape == ds::Shape{},
            size == ds::Size2d{1, 2});
  are<std::string>(shape.str(), size.str());
  are<ds::Size2d>(3);
  shape.push_back(4);
}

/// With no device, and with one.
void factories_on(auto... device) {
  float data[2]{};
  are<Floats>(ds::empty<float>({2, 3}, device...), ds::zeros<float>({2, 3}, device...),
              ds::ones<float>({2, 3}, device...), ds::full<float>({2, 3}, 7, device...),
              ds::tensor<float>({{1, 2}, {3, 4}}, device...), ds::borrow(data, {2}, device...),
              ds::from_vector(std::vector<float>{1, 2}, {2, 1}, device...),
              ds::arange<float>(9, device...), ds::arange<float>(1, 9, device...),
              ds::arange<float>(1, 9, 0.5, device...), ds::rand<float>({2}, device...),
              ds::randn<float>({2}, device...));
  are<Indices>(ds::randint(9, {2}, device...), ds::randint(1, 9, {2}, device...),
               ds::randperm(9, device...));
}

void factories(const Floats& x, ds::Device device) {
  factories_on();
  factories_on(device);
  are<Floats>(ds::empty({2}), ds::zeros({2}), ds::ones({2}), ds::rand({2}), ds::randn({2}),
              ds::from_vector(std::vector<float>{1}), ds::empty_like(x), ds::zeros_like(x),
              ds::ones_like(x), ds::full_like(x, 7), ds::rand_like(x), ds::randn_like(x));
  ds::manual_seed(1);
  ds::set_rng_state(ds::get_rng_state());
}

template <class T>
void any_kind_of_tensor(T x, ds::Device device) {
  are<bool>(T{}.defined(), x.is_cuda(), x.is_pinned(), x.is_contiguous(), x.requires_grad(),
            x.is_leaf());
  are<std::int64_t>(x.dim(), x.numel(), x.nbytes(), x.size(0), x.stride(0), x.strides()[0]);
  are<ds::DType>(x.dtype());
  are<ds::Device>(x.device());
  are<ds::Shape>(x.shape());
  are<std::string>(x.str(), fmt::format("{}", x));

  are<T>(x.transpose(0, 1), x.t(), x.permute({1, 0}), x.permute(1, 0), x.slice(0, 1),
         x.slice(0, 1, 5, 2), x.narrow(0, 1, 2), x.select(0, 1), x[0], x.expand({2, 3}),
         x.expand(2, 3), x.squeeze(), x.squeeze(0), x.unsqueeze(0), x.view({2, 3}), x.view(2, 3),
         x.reshape({2, 3}), x.reshape(2, 3), x.flatten(), x.flatten(1, 2));
  are<T>(x.clone(), x.contiguous(), x.to(device), x.to("cuda", ds::non_blocking), x.cpu(), x.cuda(),
         x.cuda(1), x.pin_memory(), x.copy_(x), x.copy_(x, ds::CopyMode::blocking));
  are<ds::CopyMode>(ds::CopyMode::non_blocking);
  are<ds::Tensor<double>>(x.template to<double>());

  are<T>(x.requires_grad_(), x.requires_grad_(false), x.grad(), x.detach());
  x.backward();
  x.backward(x, true);
}

void tensors(Floats x, ds::AnyTensor any, ds::Device device) {
  any_kind_of_tensor(x, device);
  any_kind_of_tensor(any, device);
  are<ds::AnyTensor>(x, x.to<ds::Half>(), x.to<ds::BFloat16>(), x.to<std::int32_t>(),
                     x.to<std::uint8_t>());
  are<Floats::value_type>(x.item());
  are<float*>(x.data_ptr());
  are<std::vector<float>>(x.to_vector());
  are<Floats>(any.as<float>(), x.fill_(1), x.zero_(), x.add_(x), x.sub_(1), x.mul_(x), x.div_(2));
}

void gradients(const Floats& x) {
  const ds::NoGrad no_grad;
  const ds::Saved saved{x};
  are<bool>(ds::is_grad_enabled(), saved->defined());
  const auto rule = [saved](const Floats& grad) { return grad * *saved; };
  are<Floats>(ds::with_gradient("square", x, ds::wrt(x, rule)));
}

void states(const Floats& x) {
  ds::StateDict state{{"x", x}};
  state.set("y", x);
  state.erase("y");
  are<bool>(state.contains("x"), ds::StateDict{}.empty());
  are<std::size_t>(state.size());
  are<ds::StateDict>(state.clone());
  are<std::vector<std::string>>(state.keys());
  are<Floats>(state.get<float>("x"));
  are<ds::StateDict::Entry>(*state.begin());
  for (const auto& [name, tensor] : state) are<ds::AnyTensor>(tensor, state.at(name), state[name]);
}

}  // namespace names
