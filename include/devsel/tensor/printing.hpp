#pragma once

#include <string>

#include <devsel/tensor/untyped/state.hpp>

// Tensors as text, following PyTorch's default print options.

namespace devsel::detail::printing {

/// The tensor as PyTorch prints it, or "None" for a null handle.
std::string to_text(const Handle& tensor);

}  // namespace devsel::detail::printing

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/tensor/printing-inl.hpp>
#endif
