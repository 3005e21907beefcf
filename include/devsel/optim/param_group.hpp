#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/core/format.hpp>
#include <devsel/tensor/tensor.hpp>

namespace devsel::optim {

/// An option of add_param_group, which may be left out.
using GroupOption = std::optional<double>;

struct GroupBetas {
  GroupOption first = {};
  GroupOption second = {};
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
