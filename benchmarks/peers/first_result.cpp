// Gives one result from a frozen model, so that first_result.py can time it and measure its memory.

#include <devsel/exported.hpp>
#include <devsel/freeze.hpp>

int main(int argc, char** argv) {
  namespace ds = devsel;
  if (argc != 2) return 2;

  const auto inputs = ds::load_example_inputs(argv[1], "cpu");
  auto model = ds::freeze(ds::load_exported(argv[1], "cpu"), inputs);
  return model(inputs).size() > 0 ? 0 : 1;
}
