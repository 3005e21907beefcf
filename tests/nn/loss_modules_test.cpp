#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::loss_modules_test {

template <class T>
Tensor<T> signs(const Inputs<T>& in) {
  return (2 * in.index.template to<T>()) - 1;
}

TEST_CASE("loss layers agree with PyTorch", "[table]") {
  using Float = detail::TypeList<float>;
  OpTable table{"nn/loss_reference.txt"};
  const std::vector<Case> cases{
      {{{{4, 3}}, {{4, 3}, 0, 1}, {{3}, 0.5, 2, false}}, Values{{4}, 0, 2}}};
  const auto add = [&](const std::string& call, auto function) {
    table.add<Float>("torch.nn." + call, cases, function);
  };
  using In = const Inputs<float>&;

  add("CrossEntropyLoss(c, label_smoothing=0.1)(a, index)", [](In in) {
    return nn::CrossEntropyLoss{{.weight = in.c, .label_smoothing = 0.1}}(in.a, in.index);
  });
  add("CrossEntropyLoss()(a, b)", [](In in) { return nn::CrossEntropyLoss{}(in.a, in.b); });
  add("NLLLoss(c)(a, index)", [](In in) { return nn::NLLLoss{{.weight = in.c}}(in.a, in.index); });
  add("CTCLoss(2)(a.log_softmax(1), index[:2], [4], [2])", [](In in) {
    return nn::CTCLoss{{.blank = 2}}(log_softmax(in.a, 1), in.index.slice(0, 0, 2), std::vector{4},
                                     std::vector{2});
  });
  add("L1Loss()(a, b)", [](In in) { return nn::L1Loss{}(in.a, in.b); });
  add("SmoothL1Loss(beta=2.0)(a, b)",
      [](In in) { return nn::SmoothL1Loss{{.beta = 2}}(in.a, in.b); });
  add("HuberLoss(delta=2.0)(a, b)", [](In in) { return nn::HuberLoss{{.delta = 2}}(in.a, in.b); });
  add("KLDivLoss(reduction='batchmean')(a, b)",
      [](In in) { return nn::KLDivLoss{{.reduction = Reduction::batchmean}}(in.a, in.b); });
  add("BCELoss(c)(a.sigmoid(), b)",
      [](In in) { return nn::BCELoss{{.weight = in.c}}(sigmoid(in.a), in.b); });
  add("BCEWithLogitsLoss(pos_weight=c)(a, b)",
      [](In in) { return nn::BCEWithLogitsLoss{{.pos_weight = in.c}}(in.a, in.b); });
  add("MarginRankingLoss(1.0)(a, b, 2 * index[:, None] - 1)", [](In in) {
    return nn::MarginRankingLoss{{.margin = 1}}(in.a, in.b, signs(in).unsqueeze(1));
  });
  add("CosineEmbeddingLoss()(a, b, 2 * index - 1)",
      [](In in) { return nn::CosineEmbeddingLoss{}(in.a, in.b, signs(in)); });
  add("TripletMarginLoss()(a, b, -b)",
      [](In in) { return nn::TripletMarginLoss{}(in.a, in.b, -in.b); });
  table.check();
}

void check_layer(const nn::ModuleBase& layer, const char* text,
                 const std::vector<std::string>& keys = {}) {
  CHECK(layer.str() == text);
  CHECK(layer.state_dict().keys() == keys);
  CHECK(layer.parameters().empty());
}

TEST_CASE("loss layers have PyTorch's keys and printouts") {
  const auto w = make({1, 2});
  check_layer(nn::CrossEntropyLoss{{.label_smoothing = 0.1}}, "CrossEntropyLoss()");
  check_layer(nn::CrossEntropyLoss{{.weight = w}}, "CrossEntropyLoss()", {"weight"});
  check_layer(nn::NLLLoss{{.weight = w}}, "NLLLoss()", {"weight"});
  check_layer(nn::BCELoss{{.weight = w}}, "BCELoss()", {"weight"});
  check_layer(nn::BCEWithLogitsLoss{LossOptions{}}, "BCEWithLogitsLoss()");
  check_layer(nn::BCEWithLogitsLoss{{.weight = w, .pos_weight = w.clone()}}, "BCEWithLogitsLoss()",
              {"weight", "pos_weight"});
  check_layer(nn::CTCLoss{}, "CTCLoss()");
  check_layer(nn::L1Loss{}, "L1Loss()");
  check_layer(nn::SmoothL1Loss{}, "SmoothL1Loss()");
  check_layer(nn::HuberLoss{}, "HuberLoss()");
  check_layer(nn::KLDivLoss{}, "KLDivLoss()");
  check_layer(nn::MarginRankingLoss{}, "MarginRankingLoss()");
  check_layer(nn::CosineEmbeddingLoss{}, "CosineEmbeddingLoss()");
  check_layer(nn::TripletMarginLoss{}, "TripletMarginLoss()");
}

TEST_CASE("a loss layer's weights move and load with it") {
  nn::CrossEntropyLoss layer{{.reduction = Reduction::sum, .weight = ones({2}, "cpu")}};
  layer.to(device());
  layer.load_state_dict({{"weight", make({1, 5})}});
  check_values(layer(zeros({1, 2}, device()), make<std::int64_t>({1})), {5 * std::log(2.0)});
}

}  // namespace devsel::test::loss_modules_test
