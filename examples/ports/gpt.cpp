#include "gpt.hpp"
#include "program.hpp"

int main(int argc, char** argv) {
  using namespace example;
  return ports::run<gpt::Training<float>>(argc, argv, "Trains a small GPT on the bytes of a text.",
                                          gpt::tiny);
}
