#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/graph/call.hpp>

namespace devsel {
namespace detail::graph {

using Operators = std::multimap<std::string, std::shared_ptr<const Operator>, std::less<>>;

DEVSEL_SINGLETON inline std::mutex registry_mutex;

/// The user's ops, which `registry_mutex` guards.
DEVSEL_SINGLETON inline Operators& registered_operators() {
  static auto& operators = *new Operators;
  return operators;
}

/// The rows of the tables in aten/, by name.
const Operators& built_in_operators();

/// The ops that may serve for a target such as "aten.add.Tensor", in the order in which to try
/// them.
std::vector<std::shared_ptr<const Operator>> operators_for(std::string_view target);

}  // namespace detail::graph

/// Makes an op available to the models that are loaded from now on, in place of any of that name.
/// `signature` has the name and every parameter, as in "mylib.scale(x, factor=2.0)". The function
/// returns the op's results, and may be called by several threads. It may change its arguments only
/// if the op has no results, or a name that ends in an underscore.
void register_op(std::string_view signature,
                 std::function<std::vector<AnyTensor>(const OpCall&)> function);

}  // namespace devsel

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/registry-inl.hpp>
#endif
