#pragma once

#include <devsel/io/common/narrow_integers.hpp>
#include <devsel/io/zip/reader.hpp>
#include <devsel/tensor/state_dict.hpp>

namespace devsel::detail::io {

/// Reads the zip archive that torch.save writes, with the names and the order of load_torch. The
/// sample inputs of an exported program are such an archive of (args, kwargs), so their names are
/// "0.0", "0.1" and so on, and then "1.keyword".
StateDict read_torch_archive(
    const ZipReader& archive, Device device,
    devsel::io::NarrowIntegers narrow = devsel::io::NarrowIntegers::refuse);

}  // namespace devsel::detail::io

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/io/torch/archive-inl.hpp>
#endif
