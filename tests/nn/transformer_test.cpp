#include <cstdint>
#include <vector>

#include "support/layer_rows.hpp"

namespace devsel::test::transformer_test {

Case inputs(const std::vector<Shape>& shapes) {
  Case result;
  for (const Shape& shape : shapes) result.values.push_back({shape, -1, 1});
  return result;
}

/// Hides the last key of the first sequence.
Tensor<bool> padding(std::int64_t keys, Device where) {
  return arange(2 * keys, where).view({2, keys}) == keys - 1;
}

TEST_CASE("attention layers agree with PyTorch", "[table]") {
  OpTable table{"nn/transformer_reference.txt"};
  const auto both = [](const auto& attended) {
    return cat({attended.output.flatten(), attended.weights.flatten()});
  };

  add_layer(
      table, "MultiheadAttention(4, 2)", []<class T> { return nn::MultiheadAttention<T>{4, 2}; },
      "torch.cat([x.flatten() for x in m(a, b, b)])",
      {inputs({{3, 2, 4}, {2, 2, 4}}), inputs({{3, 4}, {2, 4}})},
      [=](const auto& layer, const auto& in) { return both(layer(in.a, in.b, in.b)); });
  add_layer(
      table, "MultiheadAttention(4, 2, bias=False, kdim=3, vdim=1, batch_first=True)",
      []<class T> {
        return nn::MultiheadAttention<T>{
            4, 2, {.bias = false, .kdim = 3, .vdim = 1, .batch_first = true}};
      },
      "torch.cat([x.flatten() for x in m(a, b, c, torch.arange(6).view(2, 3) == 2, True, d, "
      "False)])",
      {inputs({{2, 2, 4}, {2, 3, 3}, {2, 3, 1}, {4, 2, 3}})},
      [=](const auto& layer, const auto& in) {
        return both(layer(in.a, in.b, in.c,
                          {.key_padding_mask = padding(3, in.a.device()),
                           .attn_mask = in.d,
                           .average_attn_weights = false}));
      });
  add_layer(
      table, "TransformerEncoderLayer(4, 2, 5, 0, 'gelu', batch_first=True, norm_first=True)",
      []<class T> {
        return nn::TransformerEncoderLayer<T>{4,
                                              2,
                                              {.dim_feedforward = 5,
                                               .dropout = 0,
                                               .activation = nn::TransformerActivation::gelu,
                                               .batch_first = true,
                                               .norm_first = true}};
      },
      "m(a, torch.ones(3, 3).triu(1) > 0, torch.arange(6).view(2, 3) == 2)", {inputs({{2, 3, 4}})},
      [](const auto& layer, const auto& in) {
        return layer(in.a, {.src_key_padding_mask = padding(3, in.a.device()), .is_causal = true});
      });
  add_layer(
      table, "Transformer(4, 2, 2, 1, 3, 0)",
      []<class T> { return nn::Transformer<T>{{4, 2, 2, 1, 3, 0}}; },
      "m(a, b, tgt_mask=m.generate_square_subsequent_mask(2, dtype=a.dtype), "
      "memory_key_padding_mask=torch.arange(6).view(2, 3) == 2)",
      {inputs({{3, 2, 4}, {2, 2, 4}})},
      [](const auto& model, const auto& in) {
        const Device where = in.a.device();
        return model(in.a, in.b,
                     {.tgt_mask = model.generate_square_subsequent_mask(2, where),
                      .memory_key_padding_mask = padding(3, where)});
      });
  table.check();
}

TEST_CASE("an encoder's layers start as separate copies of the one that it was given") {
  const auto layer = nn::TransformerEncoderLayer<float>{4, 2, {.dim_feedforward = 3}}.to(device());
  const nn::TransformerEncoder<float> encoder{layer, 2};
  CHECK(encoder.parameters().size() == 24);

  nn::init::constant_(encoder.layers[0].linear1.weight, 0);
  CHECK(equal(encoder.layers[1].linear1.weight, layer.linear1.weight));
  CHECK(encoder(counting({3, 4}), zeros({3, 3}, device())).shape() == Shape{3, 4});
}

TEST_CASE("attention's dropout acts only in training") {
  auto attention = nn::MultiheadAttention<float>{2, 1, {.dropout = 1}}.to(device());
  const auto x = counting({1, 2});
  check_values(attention(x, x, x).weights, {0});
  check_values(attention.eval()(x, x, x).weights, {1});
}

TEST_CASE("attention layers explain what does not fit") {
  const auto attention = nn::MultiheadAttention<float>{4, 2}.to(device());
  const auto x = counting({3, 2, 4});
  CHECK_ERROR(ShapeError, "5 features cannot be divided into 2 heads",
              nn::MultiheadAttention<float>(5, 2));
  CHECK_ERROR(ShapeError, "do not fit, with batch_first = false",
              attention(x, x.transpose(0, 1), x.transpose(0, 1)));
  CHECK_ERROR(ShapeError, "key_padding_mask must have shape [2, 3], not [3, 2]",
              attention(x, x, x, {.key_padding_mask = counting({3, 2})}));
  CHECK_ERROR(ShapeError, "attn_mask must have shape [3, 3] or [4, 3, 3]",
              attention(x, x, x, {.attn_mask = counting({2, 3, 3})}));
}

}  // namespace devsel::test::transformer_test
