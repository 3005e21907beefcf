#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <devsel/core/format.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::optim {

/// An option of add_param_group, which may be left out.
using GroupOption = std::optional<double>;

struct GroupBetas {
  GroupBetas() = default;
  GroupBetas(GroupOption beta1, GroupOption beta2) : first{beta1}, second{beta2} {}
  GroupBetas(std::pair<double, double> betas) : first{betas.first}, second{betas.second} {}

  GroupOption first;
  GroupOption second;
};

/// Parameters that share their options, as one of PyTorch's `param_groups`. An option is a number
/// with a name: `group["lr"] = 0.1`. Adam's betas are "beta1" and "beta2", and a flag is 0 or 1.
class ParamGroup {
 public:
  struct Option {
    std::string name;
    double value;
  };

  ParamGroup(std::initializer_list<Option> options) : options_{options} {}

  /// Explicit, since `for (auto group : param_groups()) group["lr"] = 0.1` would change only a
  /// copy.
  explicit ParamGroup(const ParamGroup&) = default;  // Refer to a group with auto&.
  ParamGroup& operator=(const ParamGroup&) = delete;
  ParamGroup(ParamGroup&&) = default;
  ParamGroup& operator=(ParamGroup&&) = default;

  /// The rate that schedulers start from. The first of them sets it, as in PyTorch.
  GroupOption initial_lr;

  /// Throws if the optimiser has no such option.
  double& operator[](std::string_view name) { return options_[position(name)].value; }
  double operator[](std::string_view name) const { return options_[position(name)].value; }

  bool contains(std::string_view name) const;
  const std::vector<Option>& options() const { return options_; }
  const std::vector<AnyTensor>& params() const { return params_; }

 private:
  friend class Optimizer;

  std::size_t position(std::string_view name) const;

  std::vector<Option> options_;
  std::vector<AnyTensor> params_;
};

}  // namespace devsel::optim

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/optim/param_group-inl.hpp>
#endif
