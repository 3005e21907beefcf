#pragma once

// Gives each step its kernel, and packs the weights for it.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include <devsel/backend/cpu/fused/method.hpp>
#include <devsel/freeze/passes/epilogue.hpp>
#include <devsel/freeze/plan.hpp>
#include <devsel/tensor/untyped/copy.hpp>

namespace devsel::detail::freezing {

/// Its links follow it in memory.
struct FusedKernel {
  void (*run_layer)(const cpu::Layer&, cpu::Chain);  ///< Null if there are only links.
  cpu::Layer layer;
  std::int64_t elements;
  std::size_t links;

  friend void run_on_cpu(const FusedKernel& kernel) {
    const cpu::Chain chain{reinterpret_cast<const cpu::Link*>(&kernel + 1), kernel.links};
    if (kernel.run_layer != nullptr) return kernel.run_layer(kernel.layer, chain);
    cpu::parallel_for(kernel.elements, cpu::elements_per_thread / 2,
                      [&](std::int64_t begin, std::int64_t end) {
                        run_chain(chain, kernel.layer.out, begin, end);
                      });
  }
};

/// Weights that have been packed, by their place and by all that decides their packed form.
using PackedWeights = std::map<std::array<std::int64_t, 11>, std::shared_ptr<Storage>>;

class Lowering {
 public:
  /// With `shared`, the model's weights never change and outlive the plan, and other plans use them
  /// too.
  static Plan run(Trace trace, PackedWeights* shared) {
    Lowering lowering{trace, shared};
    std::vector<PlannedStep> steps;
    for (std::size_t i = 0; i < trace.steps.size(); ++i) {
      steps.push_back(lowering.lowered(trace.steps[i]));
      lowering.release_constants(i, steps.back());
    }
    return {trace.device, std::move(trace.buffers), trace.inputs, trace.outputs, std::move(steps)};
  }

 private:
  Lowering(Trace& trace, PackedWeights* shared)
      : trace_{trace}, uses_{trace.uses()}, shared_{shared} {
    for (std::size_t i = 0; i < uses_.size(); ++i) {
      if (uses_[i].readers.empty()) trace.buffers[i].constant = nullptr;
    }
  }

  /// After a constant's last step, it is freed if only its packed form is needed. Otherwise it is
  /// copied, if the module could still change it.
  void release_constants(std::size_t position, const PlannedStep& planned) {
    kept_.insert(planned.buffers.begin(), planned.buffers.end());
    for (const BufferId id : trace_.steps[position].reads()) {
      Buffer& buffer = trace_.buffers[id];
      if (buffer.constant == nullptr || uses_[id].readers.back() != position) continue;
      if (!kept_.contains(id)) {
        buffer.constant = nullptr;
      } else if (shared_ == nullptr && buffer.constant.use_count() > 1) {
        buffer.constant = copy_of(buffer.constant);
      }
    }
  }

  PlannedStep lowered(const Step& step) {
    if (step.replayed) {
      std::vector<BufferId> buffers = step.reads();
      for (const View& view : step.replayed->writes) buffers.push_back(view.buffer);
      const std::vector<View>& reads = step.replayed->reads;
      const Shape& result = step.replayed->writes.front().layout.shape;
      return {step.name,
              fmt::format("{} -> {}", reads.empty() ? result : reads.front().layout.shape, result),
              step.replayed->kernel, buffers};
    }

    used_.clear();
    std::string name = step.name;
    FusedKernel kernel{};
    kernel.layer.out = address_of(step.result());
    kernel.elements =
        static_cast<std::int64_t>(trace_.buffers[step.result()].bytes / sizeof(float));

    std::vector<cpu::Link> links;
    if (step.head) {
      const AbsorbedFormulas absorbed{trace_, step};
      name += add_layer(kernel, *step.head, absorbed);
      links = links_of(step, absorbed.count, absorbed.result);
    } else {
      links = links_of(step, 0, std::nullopt);
    }
    kernel.links = links.size();

    const cpu::Layer& layer = kernel.layer;
    KernelCopy copy =
        KernelCopy::of(kernel, {layer.out, layer.in.data, layer.weights, layer.epilogue.scale,
                                layer.epilogue.shift, layer.epilogue.residual});
    for (const cpu::Link& link : links) {
      std::vector<PointerField> fields;
      fields.reserve(cpu::max_link_arity);
      for (const cpu::LinkSource& source : link.sources) fields.emplace_back(source.data);
      copy.append(link, fields);
    }
    return {name, shapes_of(step), std::move(copy), used_,
            step.head ? std::vector<BufferId>{} : read_in_order(step)};
  }

  /// The buffers of which each element is read only for the result's element in the same place.
  std::vector<BufferId> read_in_order(const Step& step) const {
    std::vector<BufferId> buffers = step.reads();
    for (const Formula& formula : step.formulas) {
      for (const Formula::Source& source : formula.sources) {
        const View* view = std::get_if<View>(&source);
        if (view != nullptr &&
            !trace_.is_whole({view->buffer, in_memory_order(step, formula, *view)}))
          std::erase(buffers, view->buffer);
      }
    }
    return buffers;
  }

  static std::string shapes_of(const Step& step) {
    if (!step.head) return fmt::format("{}", step.formulas.back().shape);
    const Head& head = *step.head;
    const Shape& in = head.in.layout.shape;
    if (!head.is_image)
      return fmt::format("[{0}, {1}] -> [{0}, {2}]", in[0] * in[3], in[1], head.filters);
    return fmt::format("{} -> {}, {}x{} taps", in, head.image_shape(), head.windows.rows.kernel,
                       head.windows.columns.kernel);
  }

  float* address_of(BufferId buffer, std::int64_t offset = 0) {
    used_.push_back(buffer);
    return trace_.address_of(buffer, offset);
  }

  float* address_of(const View& view) { return address_of(view.buffer, view.layout.offset); }

  /// Returns a note on the method, for the step's name.
  std::string add_layer(FusedKernel& kernel, const Head& head, const AbsorbedFormulas& absorbed) {
    const auto& [shape, strides, offset] = head.in.layout;
    cpu::Layer& layer = kernel.layer;
    layer.in = {address_of(head.in),
                shape[0],
                shape[1],
                strides[0],
                strides[2],
                shape[3] > 1 ? strides[3] : shape[1],
                shape[1] > 1 ? strides[1] : 1};
    layer.windows = head.windows;
    layer.filters = head.filters;
    layer.groups = head.groups;
    layer.epilogue = {per_filter(absorbed.scale), per_filter(absorbed.shift),
                      absorbed.residual ? address_of(*absorbed.residual) : nullptr, absorbed.low,
                      absorbed.high};
    if (!head.weight) {
      kernel.run_layer = &cpu::PerChannelLayer<cpu::WindowRule::maximum>::run;
      return "";
    }

    const cpu::LayerMethod method = cpu::method_for(layer);
    kernel.run_layer = method.run;
    layer.weights = address_of(packed(method, layer, *head.weight));
    return fmt::format(" ({})", method.name);
  }

  /// Steps with equal values share them, as those of a recurrent layer do.
  const float* per_filter(const std::vector<double>& exact) {
    std::vector<float> values(exact.size() + cpu::max_tile_width<float>);
    std::ranges::transform(exact, values.begin(),
                           [](double value) { return static_cast<float>(value); });
    const auto [entry, is_new] = lists_.try_emplace(
        {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
    if (is_new) entry->second = trace_.add_floats(values);
    return address_of(entry->second);
  }

  BufferId packed(const cpu::LayerMethod& method, const cpu::Layer& layer, const View& weight) {
    const cpu::Filters filters{trace_.values_of(weight), weight.layout.strides[0],
                               weight.layout.strides[1]};
    const std::int64_t size = method.packed_size(layer);
    const PackedWeights::key_type key{reinterpret_cast<std::intptr_t>(filters.data),
                                      reinterpret_cast<std::intptr_t>(method.pack),
                                      filters.filter_stride,
                                      filters.channel_stride,
                                      size,
                                      layer.filters,
                                      layer.groups,
                                      layer.in.channels,
                                      layer.windows.rows.kernel,
                                      layer.windows.columns.kernel,
                                      layer.windows.columns.dilation};
    if (const auto known = packed_.find(key); known != packed_.end()) return known->second;

    std::shared_ptr<Storage> own;
    std::shared_ptr<Storage>& storage =
        shared_ != nullptr && trace_.buffers[weight.buffer].is_weight ? (*shared_)[key] : own;
    if (storage == nullptr) {
      storage = make_storage(static_cast<std::size_t>(size) * sizeof(float), Device{});
      method.pack(layer, filters, reinterpret_cast<float*>(storage->data()));
    }
    return packed_[key] = trace_.add_buffer(storage->bytes(), storage);
  }

  /// For the step's formulas from `first`. The output already holds `stored`.
  std::vector<cpu::Link> links_of(const Step& step, std::size_t first,
                                  std::optional<BufferId> stored) {
    using Kind = cpu::LinkSource::Kind;
    const auto formulas = std::span{step.formulas}.subspan(first);

    std::vector<cpu::Link> links;
    for (const Formula& formula : formulas) {
      cpu::LinkSource* next =
          links.emplace_back(cpu::Link{formula.loop, formula.functor, {}}).sources;
      for (const Formula::Source& source : formula.sources) {
        cpu::LinkSource& to = *next++;
        const View* view = std::get_if<View>(&source);
        if (view == nullptr) {
          to.kind = Kind::scalar;
          to.scalar = std::get<float>(source);
        } else if (view->buffer == stored) {
          to.kind = Kind::output;
        } else if (const auto maker = std::ranges::find(formulas, view->buffer, &Formula::result);
                   maker != formulas.end()) {
          to.kind = Kind::link;
          to.link = static_cast<std::uint8_t>(maker - formulas.begin());
        } else {
          const Layout layout = in_memory_order(step, formula, *view);
          to.data = address_of(*view);
          to.walk = Walk<1>::over(layout.shape, {&layout});
        }
      }
    }
    return links;
  }

  Trace& trace_;
  std::vector<Uses> uses_;
  PackedWeights* shared_;
  std::map<PackedWeights::key_type, BufferId> packed_;
  std::map<std::string, BufferId> lists_;  ///< By their bytes.
  std::vector<BufferId> used_;             ///< By the present step.
  std::set<BufferId> kept_;
};

}  // namespace devsel::detail::freezing
