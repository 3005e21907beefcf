// Graphs, as far as capturing one stream makes them.

#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "cudart/call.hpp"
#include "cudart/handles.hpp"

using namespace devsel::sim;

namespace {

/// Both kinds of graph. Their addresses are the handles.
template <class Handle>
class LiveGraphs {
 public:
  static Handle add(Graph graph) {
    auto owned = std::make_unique<Graph>(std::move(graph));
    const auto handle = reinterpret_cast<Handle>(owned.get());
    all()[handle] = std::move(owned);
    return handle;
  }

  static const Graph& at(Handle handle) {
    require(all().contains(handle));
    return *all()[handle];
  }

  static void destroy(Handle handle) { require(all().erase(handle) == 1); }

 private:
  static std::map<Handle, std::unique_ptr<Graph>>& all() {
    static auto* const graphs = new std::map<Handle, std::unique_ptr<Graph>>;
    return *graphs;
  }
};

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return api_call(__func__, stream, [&] {
    Stream& captured = resolve(stream);
    require(captured.kind != StreamKind::legacy, cudaErrorStreamCaptureUnsupported);
    require(!captured.capture, cudaErrorIllegalState);
    captured.capture = Graph{captured.id.device, {}};
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  // Even a call that fails ends the capture.
  std::optional<Graph> captured;
  {
    const MachineLock lock;
    with_runtime([&] { captured = std::exchange(resolve(stream).capture, std::nullopt); });
  }
  return api_call(__func__, stream, [&] {
    if (!captured) throw ApiError{cudaErrorIllegalState};
    output(graph) = LiveGraphs<cudaGraph_t>::add(std::move(*captured));
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return api_call(__func__, [&] {
    require(flags == 0 && LiveGraphs<cudaGraph_t>::at(graph).device == use_device());
    output(executable) = LiveGraphs<cudaGraphExec_t>::add(LiveGraphs<cudaGraph_t>::at(graph));
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return api_call(__func__, stream, [&] {
    const Graph& graph = LiveGraphs<cudaGraphExec_t>::at(executable);
    Stream& queue = resolve(stream);
    require(graph.device == queue.id.device);

    ++machine().counters.graph_launches;
    for (const Graph::Node& node : graph.nodes) scheduler().enqueue(queue, node.name, node.work);
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api_call(__func__, [&] { LiveGraphs<cudaGraph_t>::destroy(graph); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return api_call(__func__, [&] { LiveGraphs<cudaGraphExec_t>::destroy(executable); });
}
