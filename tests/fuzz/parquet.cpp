#include <cstdint>
#include <string_view>
#include <utility>

#include <devsel/parquet.hpp>

#include "target.hpp"

namespace devsel::fuzz {

void write_seeds(const fs::path& corpus) {
  for (const char* name : {"groups", "no_rows", "numbers", "ordered", "range"}) {
    fs::copy(fs::path{DEVSEL_TEST_DIR} / fmt::format("fixtures/parquet/{}.parquet", name), corpus,
             fs::copy_options::overwrite_existing);
  }
}

void try_input(std::string_view bytes) {
  const fs::path& path = holding(bytes);
  unless_refused([&] { return io::load_parquet<std::int32_t>(path); });
  const auto table = unless_refused([&] { return io::load_parquet<double>(path); });
  if (!table) return;

  require_within_storage(table->values);
  require(std::cmp_equal(table->values.size(1), table->columns.size()), "each column has a name");
}

}  // namespace devsel::fuzz
