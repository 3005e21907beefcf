// Linked in several ways, each of which the `run` script must refuse. The simulator has no graphs.

#include <cuda_runtime_api.h>

int main() {
  cudaGraph_t graph = nullptr;
  return cudaGraphCreate(&graph, 0);
}
