#pragma once

#include <cstdint>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test {

/// How an input lies in memory.
enum class Arrangement : std::uint8_t { contiguous, misaligned, transposed, every_other };

/// The numbers that `values` describes. Different `salt` gives different ones.
std::vector<double> spread(const Values& values, int salt);

/// A fresh tensor with these values, as `dtype`.
AnyTensor arranged(const std::vector<double>& values, const Shape& shape, DType dtype,
                   Device device, Arrangement arrangement = Arrangement::contiguous);

AnyInputs inputs_for(const Case& description, DType dtype, Device device, Arrangement arrangement);

}  // namespace devsel::test
