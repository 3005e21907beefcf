#include <cstdint>
#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::attention_test {

Case operands(const Shape& query, const Shape& key, const Shape& value) {
  return {{{query, -1, 1}, {key, -1, 1}, {value, -1, 1}}};
}

/// With `d` and `mask` of one shape.
Case masked(Case inputs, const Shape& mask) {
  inputs.values.push_back({mask, -2, 2});
  inputs.mask = mask;
  return inputs;
}

template <class T>
Tensor<T> attend(const Inputs<T>& in, const AttentionOptions& options) {
  return scaled_dot_product_attention(in.a, in.b, in.c, options);
}

TEST_CASE("attention agrees with PyTorch", "[table]") {
  OpTable table{"ops/attention/reference.txt"};
  const Case single = operands({3, 4}, {5, 4}, {5, 2});
  const Case heads = operands({2, 3, 4, 5}, {2, 3, 2, 5}, {2, 3, 2, 3});
  const Case shared_keys = operands({2, 2, 3, 4}, {2, 1, 3, 4}, {2, 1, 3, 4});
  // The narrow masks hide every key from some queries.
  const std::vector<Case> masks{masked(single, {3, 5}), masked(single, {3, 1}),
                                masked(heads, {2, 1, 1, 2}), masked(heads, {2, 3, 4, 2})};

  table.add<Floats>("F.scaled_dot_product_attention(a, b, c)", {single, heads, shared_keys},
                    [](const auto& in) { return attend(in, {}); });
  table.add<Floats>("F.scaled_dot_product_attention(a, b, c, is_causal=True, scale=0.7)",
                    {single, heads},
                    [](const auto& in) { return attend(in, {.is_causal = true, .scale = 0.7}); });
  table.add<Floats>("F.scaled_dot_product_attention(a, b, c, mask)", masks,
                    [](const auto& in) { return attend(in, {.attn_mask = in.mask}); });
  table.add<Floats>("F.scaled_dot_product_attention(a, b, c, d.masked_fill(mask, -torch.inf))",
                    masks, []<class T>(const Inputs<T>& in) {
                      constexpr T inf = std::numeric_limits<T>::infinity();
                      return attend(in, {.attn_mask = masked_fill(in.d, in.mask, -inf)});
                    });
  table.add<Floats>(
      "F.scaled_dot_product_attention(a, b, c, d, enable_gqa=True)",
      {masked(operands({2, 6, 3, 4}, {2, 2, 5, 4}, {2, 2, 5, 3}), {6, 3, 5}),
       masked(operands({4, 2, 3}, {1, 2, 3}, {1, 2, 2}), {1, 1, 2})},
      [](const auto& in) { return attend(in, {.attn_mask = in.d, .enable_gqa = true}); });
  table.check();
}

TEST_CASE("a query that may attend to nothing gives zeros and spoils no gradient") {
  const auto query = make({{1, 2}, {3, 4}}).requires_grad_();
  const auto key = make({{1, 0}, {0, 1}}).requires_grad_();
  const auto value = make({{5, 6}, {7, 8}}).requires_grad_();
  const auto mask = make<bool>({{false, false}, {false, true}});
  const auto out = scaled_dot_product_attention(query, key, value, {.attn_mask = mask});
  sum(out).backward();

  check_values(out, {0, 0, 7, 8});
  check_values(query.grad(), {0, 0, 0, 0});
  check_values(key.grad(), {0, 0, 0, 0});
  check_values(value.grad(), {0, 0, 1, 1});
}

TEMPLATE_TEST_CASE("attention gives the same values when no gradient is wanted", "", float,
                   double) {
  using T = TestType;
  manual_seed(4);
  // Heads that are views of one projection, shared keys, and values that add a batch dimension.
  const auto query = rand<T>({2, 5, 3, 4}, device()).requires_grad_().transpose(1, 2);
  const auto key = rand<T>({2, 1, 4, 37}, device()).transpose(2, 3);
  const auto value = rand<T>({2, 1, 1, 37, 3}, device());
  const auto mask = [](const Shape& shape) { return rand(shape, device()) > 0.4; };

  const auto check = [&](const Tensor<T>& queries, const AttentionOptions& options) {
    const Tensor<T> recorded = scaled_dot_product_attention(queries, key, value, options);
    REQUIRE(recorded.requires_grad());
    check_close(scaled_dot_product_attention(queries.detach(), key, value, options), recorded);
  };
  check(query, {});
  check(query, {.is_causal = true, .scale = 0.3});
  check(query, {.attn_mask = mask({37})});
  check(query, {.attn_mask = mask({2, 1, 5, 1})});
  check(query, {.attn_mask = rand<T>({37, 5}, device()).t()});
  check(rand<T>({4, 201}, device()).requires_grad_().t(), {.attn_mask = mask({201, 37})});
}

TEST_CASE("attention with no gradient treats NaN and huge values as it does with one") {
  constexpr double inf = std::numeric_limits<double>::infinity();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const auto x = ones({2, 4}, device());
  const auto value = make({{1}, {3}});

  const auto hidden = make<bool>({{false, false}, {true, true}});
  check_values(scaled_dot_product_attention(x, x, value * inf, {.attn_mask = hidden}), {0, inf});
  const auto nan_then_zero = 0 / make({{0}, {1}});
  check_values(scaled_dot_product_attention(x, x, value, {.attn_mask = nan_then_zero}), {nan, 2});
  check_values(scaled_dot_product_attention(x * 1e19, x * 1e19, value), {2, 2});
}

TEST_CASE("attention to no keys gives zeros") {
  const auto none = counting({0, 2});
  check_values(scaled_dot_product_attention(counting({1, 2}), none, none, {.is_causal = true}),
               {0, 0});
}

TEST_CASE("attention drops its weights, not its results") {
  // Equal scores give each of the four keys a weight of a quarter.
  const auto query = zeros({8, 2}, device());
  const auto value = counting({4, 3});
  manual_seed(5);
  const auto out =
      scaled_dot_product_attention(query, zeros({4, 2}, device()), value, {.dropout_p = 0.5});
  manual_seed(5);
  check_close(out, matmul(dropout(full({8, 4}, 0.25, device()), 0.5), value));
}

TEST_CASE("attention that does not fit is explained") {
  const auto x = counting({3, 2});
  const auto with = [&](const AttentionOptions& options) {
    return scaled_dot_product_attention(x, x, x, options);
  };

  CHECK_ERROR(ShapeError, "attention: query [3, 2], key [3, 4] and value [3, 2] do not fit",
              scaled_dot_product_attention(x, counting({3, 4}), x));
  CHECK_ERROR(ShapeError, "do not fit", scaled_dot_product_attention(x, x, counting({4, 2})));
  CHECK_ERROR(ShapeError, "do not fit", scaled_dot_product_attention(x[0], x, x));
  CHECK_ERROR(ShapeError,
              "attn_mask of shape [3, 2] does not broadcast to the scores' shape [3, 3]",
              with({.attn_mask = x}));
  CHECK_ERROR(Error, "attn_mask must be bool or float32, but is int64",
              with({.attn_mask = counting<std::int64_t>({3, 3})}));
  CHECK_ERROR(Error, "not both", with({.attn_mask = counting({3, 3}), .is_causal = true}));
  CHECK_ERROR(Error, "dropout_p must be from 0 to 1, but is 2", with({.dropout_p = 2}));
}

}  // namespace devsel::test::attention_test
