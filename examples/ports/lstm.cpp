#include "lstm.hpp"
#include "program.hpp"

int main(int argc, char** argv) {
  using namespace example;
  return ports::run<lstm::Training>(argc, argv, "Trains an LSTM on the bytes of a text.",
                                    lstm::tiny);
}
