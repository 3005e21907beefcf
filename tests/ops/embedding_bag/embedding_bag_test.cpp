#include <cstdint>
#include <utility>

#include "support/op_table.hpp"

namespace devsel::test::embedding_bag_test {

TEST_CASE("embedding_bag agrees with PyTorch", "[table]") {
  OpTable table{"ops/embedding_bag/reference.txt"};
  const Case runs{{{{7, 3}}, {{6}}}, Values{{6}, 0, 7}};
  const auto offsets = [](const auto& in) {
    return tensor<std::int64_t>({0, 2, 2, 3}, in.a.device());
  };

  for (const auto& [name, mode] :
       {std::pair{"sum", BagMode::sum}, {"mean", BagMode::mean}, {"max", BagMode::max}}) {
    table.add<Floats>(
        fmt::format("F.embedding_bag(index, a, torch.tensor([0, 2, 2, 3]), mode='{}')", name),
        {runs}, [=, how = mode](const auto& in) {
          return embedding_bag(in.index, in.a, offsets(in), {how});
        });
  }
  table.add<Floats>(
      "F.embedding_bag(index.view(2, 3), a, mode='sum', per_sample_weights=b.view(2, 3))", {runs},
      [](const auto& in) {
        return embedding_bag(in.index.reshape({2, 3}), in.a, {},
                             {BagMode::sum, in.b.reshape({2, 3})});
      });
  table.check();
}

TEST_CASE("offsets that do not ascend are refused") {
  const auto bags = nn::EmbeddingBag<float>{3, 2}.to(device());
  CHECK(bags.str() == "EmbeddingBag(3, 2, mode='mean')");
  CHECK_ERROR(Error, "the offsets must ascend",
              bags(make<std::int64_t>({0, 1}), make<std::int64_t>({0, 2, 1})).to_vector());
}

}  // namespace devsel::test::embedding_bag_test
