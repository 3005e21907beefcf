#pragma once

// Elementwise ops that run one after another on a block of elements, while it is in the cache.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <devsel/backend/common/walk.hpp>
#include <devsel/backend/cpu/loops/copy.hpp>
#include <devsel/backend/cpu/loops/float_loop.hpp>
#include <devsel/backend/cpu/loops/walk.hpp>

namespace devsel::detail::cpu {

inline constexpr std::size_t max_link_arity = 4;
inline constexpr std::size_t max_chain_links = 16;

/// One operand of a link.
struct LinkSource {
  enum class Kind : std::uint8_t {
    memory,
    scalar,
    link,    ///< The result of an earlier link.
    output,  ///< What the output held when the chain began.
  };

  Kind kind;
  std::uint8_t link;
  float scalar;
  const float* data;
  Walk<1> walk;  ///< Over `data`, in the order of the output's memory.

  bool is_flat() const { return walk.rank == 1 && (walk.strides[0][0] == 1 || walk.count == 1); }
};

struct Link {
  FloatLoop loop;
  std::array<std::uint64_t, 4> functor;
  LinkSource sources[max_link_arity];
};

using Chain = std::span<const Link>;

inline constexpr std::int64_t chain_block = 512;

/// `count` elements of a source that is not a result, from `first`. They may be put in `room`.
inline const float* read_source(const LinkSource& source, std::int64_t first, std::int64_t count,
                                float* room) {
  const auto gather = [](float* to, const float* from, std::int64_t stride, std::int64_t length) {
    copy_run(sizeof(float), reinterpret_cast<std::byte*>(to), 1,
             reinterpret_cast<const std::byte*>(from), stride, length);
  };
  if (source.kind == LinkSource::Kind::scalar) {
    gather(room, &source.scalar, 0, count);
    return room;
  }
  if (source.is_flat()) return source.data + first;

  float* next = room;
  for_each_run(source.walk, first, first + count,
               [&](const std::int64_t* offsets, std::int64_t length) {
                 gather(next, source.data + offsets[0], source.walk.strides[0][0], length);
                 next += length;
               });
  return room;
}

/// Sets out[begin, end) to the last link's result.
inline void run_chain(Chain chain, float* out, std::int64_t begin, std::int64_t end) {
  alignas(64) float results[max_chain_links][chain_block];
  alignas(64) float gathered[max_link_arity][chain_block];

  for (std::int64_t first = begin; first < end; first += chain_block) {
    const std::int64_t count = smaller(chain_block, end - first);
    for (std::size_t i = 0; i < chain.size(); ++i) {
      const Link& link = chain[i];
      const void* operands[max_link_arity];
      for (std::size_t j = 0; j < link.loop.arity; ++j) {
        const LinkSource& source = link.sources[j];
        operands[j] = source.kind == LinkSource::Kind::link ? results[source.link]
                      : source.kind == LinkSource::Kind::output
                          ? out + first
                          : read_source(source, first, count, gathered[j]);
      }
      link.loop.run(&link.functor, count, i + 1 == chain.size() ? out + first : results[i],
                    operands, false);
    }
  }
}

}  // namespace devsel::detail::cpu
