#pragma once

#include <utility>
#include <vector>

#include <devsel/autograd/graph.hpp>

namespace devsel::detail {

class RuleInterceptor;

DEVSEL_SINGLETON inline thread_local const RuleInterceptor* innermost_interceptor = nullptr;

/// Until the scope ends, `function(rule)` may replace each rule that this thread records and that
/// holds tensors. Checkpointing is built on it.
class RuleInterceptor {
 public:
  template <class Function>
  DEVSEL_NOINLINE RuleInterceptor(const Function& function, bool is_replay)
      : function_{&function},
        call_{
            [](const void* erased, Rule& rule) { (*static_cast<const Function*>(erased))(rule); }},
        is_replay_{is_replay || in_replay()},
        outer_{std::exchange(innermost_interceptor, this)} {}
  ~RuleInterceptor() { innermost_interceptor = outer_; }

  RuleInterceptor(const RuleInterceptor&) = delete;
  RuleInterceptor& operator=(const RuleInterceptor&) = delete;

  static void offer(Rule& rule) {
    const RuleInterceptor* active = innermost_interceptor;
    if (active != nullptr && rule.holds_tensors()) active->call_(active->function_, rule);
  }

  /// Whether ops are being run a second time, and so must not update running statistics again.
  static bool in_replay() {
    return innermost_interceptor != nullptr && innermost_interceptor->is_replay_;
  }

 private:
  const void* function_;
  void (*call_)(const void*, Rule&);
  bool is_replay_;
  const RuleInterceptor* outer_;
};

/// Builds the autograd node for one op.
class Recording {
 public:
  Recording() = default;
  DEVSEL_NOINLINE ~Recording() = default;
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  /// Adds an input with its gradient rule. If the input needs no gradient, the rule is dropped,
  /// along with the tensors that it saved.
  void add(const Handle& input, Rule&& rule);

  /// Makes `op` the grad_fn of `out`, which must not be a view.
  void finish(const char* op, TensorState& out);

  /// Records an op whose one rule takes the gradients of all its `outputs`, and gives those of all
  /// its `inputs`. Null inputs are allowed. In a template, spell out the type of a list of one, as
  /// nvcc drops its braces.
  static void record_jointly(const char* op, const std::vector<Handle>& outputs,
                             const std::vector<Handle>& inputs, Rule&& rule);

 private:
  std::vector<Branch> branches_;
};

/// Records an op with one input.
template <class Function>
void record_one(const char* op, TensorState& out, const Handle& input, Function rule) {
  if (!is_recorded(input)) return;
  Recording recording;
  recording.add(input, Rule{std::move(rule)});
  recording.finish(op, out);
}

}  // namespace devsel::detail

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/autograd/recording-inl.hpp>
#endif
