#pragma once

// Winograd's minimal filtering, as Lavin and Gray (2016) apply it to convolution.

#include <cstdint>

#include <devsel/backend/cpu/simd/simd.hpp>
#include <devsel/core/config.hpp>

namespace devsel::detail::cpu {

/// Along one axis, M outputs of a filter of three taps take M + 2 products:
/// output(input(values) * filter(taps)). Each transform reads and writes with a stride.
template <int M>
struct WinogradAxis;

/// It interpolates at 0, 1, -1 and infinity.
template <>
struct WinogradAxis<2> {
  static void filter(const float* g, std::int64_t from, float* u, std::int64_t to) {
    const float ends = g[0] + g[2 * from];
    u[0] = -g[0];
    u[to] = (ends + g[from]) / 2;
    u[2 * to] = (ends - g[from]) / 2;
    u[3 * to] = g[2 * from];
  }

  template <class V>
  DEVSEL_ALWAYS_INLINE static void input(const V (&d)[4], V (&v)[4]) {
    v[0] = d[2] - d[0];
    v[1] = d[2] + d[1];
    v[2] = d[2] - d[1];
    v[3] = d[3] - d[1];
  }

  template <class V>
  DEVSEL_ALWAYS_INLINE static void output(const V (&m)[4], V (&y)[2]) {
    y[0] = m[0] + m[1] + m[2];
    y[1] = m[1] - m[2] + m[3];
  }

  // The transposes of `output` and `filter`, which carry gradients the other way.

  template <class V>
  DEVSEL_ALWAYS_INLINE static void output_gradient(const V (&y)[2], V (&m)[4]) {
    m[0] = y[0];
    m[1] = y[0] + y[1];
    m[2] = y[0] - y[1];
    m[3] = y[1];
  }

  static void filter_gradient(const float* u, std::int64_t from, float* g, std::int64_t to) {
    const float middle = (u[from] + u[2 * from]) / 2;
    g[0] = middle - u[0];
    g[to] = (u[from] - u[2 * from]) / 2;
    g[2 * to] = middle + u[3 * from];
  }
};

/// It interpolates at 0, a, -a, b, -b and infinity. These round less than the usual 1 and 2.
template <>
struct WinogradAxis<4> {
  static constexpr float a = 0.625F;
  static constexpr float b = 1.5F;
  static constexpr float aa = a * a;
  static constexpr float bb = b * b;

  static void filter(const float* g, std::int64_t from, float* u, std::int64_t to) {
    const auto at_both_signs = [&](float point, float weight, float* pair) {
      const float even = g[0] + (point * point * g[2 * from]);
      pair[0] = (even + (point * g[from])) * weight;
      pair[to] = (even - (point * g[from])) * weight;
    };
    u[0] = g[0] * (1 / (aa * bb));
    at_both_signs(a, 1 / (2 * aa * (aa - bb)), u + to);
    at_both_signs(b, 1 / (2 * bb * (bb - aa)), u + (3 * to));
    u[5 * to] = g[2 * from];
  }

  template <class V>
  DEVSEL_ALWAYS_INLINE static void input(const V (&d)[6], V (&v)[6]) {
    const V even_a = d[4] - (bb * d[2]);
    const V odd_a = d[3] - (bb * d[1]);
    const V even_b = d[4] - (aa * d[2]);
    const V odd_b = d[3] - (aa * d[1]);
    v[0] = (aa * bb * d[0]) + (d[4] - ((aa + bb) * d[2]));
    v[1] = even_a + (a * odd_a);
    v[2] = even_a - (a * odd_a);
    v[3] = even_b + (b * odd_b);
    v[4] = even_b - (b * odd_b);
    v[5] = (aa * bb * d[1]) + (d[5] - ((aa + bb) * d[3]));
  }

  template <class V>
  DEVSEL_ALWAYS_INLINE static void output(const V (&m)[6], V (&y)[4]) {
    const V even_a = m[1] + m[2];
    const V odd_a = m[1] - m[2];
    const V even_b = m[3] + m[4];
    const V odd_b = m[3] - m[4];
    y[0] = m[0] + even_a + even_b;
    y[1] = (a * odd_a) + (b * odd_b);
    y[2] = (aa * even_a) + (bb * even_b);
    y[3] = (aa * a * odd_a) + ((bb * b * odd_b) + m[5]);
  }
};

}  // namespace devsel::detail::cpu
