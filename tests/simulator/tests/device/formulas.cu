#include "tests/device/formulas.hpp"

namespace devsel::sim::test {

template <class Formulas>
__global__ void evaluate_pair(const typename Formulas::Input* inputs,
                              typename Formulas::Result* out) {
  const unsigned pair = blockIdx.x * blockDim.x + threadIdx.x;
  Formulas::evaluate(inputs[blockIdx.x], inputs[threadIdx.x], out + pair * Formulas::count);
}

template <class Formulas>
void evaluate_on_device(const typename Formulas::Input* inputs, unsigned input_count,
                        typename Formulas::Result* out) {
  evaluate_pair<Formulas><<<input_count, input_count>>>(inputs, out);
}

#define DEVSEL_INSTANTIATE(Formulas) \
  template void evaluate_on_device<Formulas>(const Formulas::Input*, unsigned, Formulas::Result*)

DEVSEL_INSTANTIATE(IntegerFormulas<std::int8_t>);
DEVSEL_INSTANTIATE(IntegerFormulas<std::uint8_t>);
DEVSEL_INSTANTIATE(IntegerFormulas<std::int16_t>);
DEVSEL_INSTANTIATE(IntegerFormulas<std::uint16_t>);
DEVSEL_INSTANTIATE(IntegerFormulas<std::int32_t>);
DEVSEL_INSTANTIATE(IntegerFormulas<std::uint32_t>);
DEVSEL_INSTANTIATE(IntegerFormulas<std::int64_t>);
DEVSEL_INSTANTIATE(IntegerFormulas<std::uint64_t>);
DEVSEL_INSTANTIATE(MathFormulas<float>);
DEVSEL_INSTANTIATE(MathFormulas<double>);
DEVSEL_INSTANTIATE(HalfFormulas<__half>);
DEVSEL_INSTANTIATE(HalfFormulas<__nv_bfloat16>);

__global__ void use_intrinsics(unsigned word, float one, std::uint64_t* out) {
  const float tiny = one / (1 << 30);
  const __half2 pair = __floats2half2_rn(one, 2 * one);
  const float2 products = __half22float2(__hfma2(pair, pair, pair));

  const std::uint64_t results[intrinsic_count] = {
      static_cast<unsigned>(__popc(word)),
      static_cast<unsigned>(__clz(word)),
      static_cast<unsigned>(__ffs(word)),
      __brev(word),
      __byte_perm(word, ~word, 0x4501),
      __funnelshift_l(word, word, word >> 27 | 8),
      __umulhi(word, word),
      __umul64hi(~std::uint64_t{word}, word),
      __float_as_uint(__fadd_ru(one, tiny)),
      __float_as_uint(__fsub_rz(one, tiny)),
      __float_as_uint(__saturatef(3 * one)),
      __float_as_uint(__uint2float_rd(~word)),
      static_cast<unsigned>(__float2int_rn(2.5F * one)),
      static_cast<unsigned>(__float2int_rz(1e20F * one)),
      __float2uint_rz(-one),
      static_cast<unsigned>(10 * products.x + products.y)};
  for (const std::uint64_t result : results) *out++ = result;
}

}  // namespace devsel::sim::test
