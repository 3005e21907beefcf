#include "unet.hpp"
#include "program.hpp"

int main(int argc, char** argv) {
  using namespace example;
  return ports::run<unet::Training>(argc, argv, "Trains a U-Net to tell discs from squares.",
                                    unet::tiny);
}
