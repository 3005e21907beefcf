// NVIDIA does not document this container. The layouts are those that nvcc is seen to write.

#include "ptx/fatbin.hpp"

#include <cstdint>
#include <cstring>

#include "machine/diagnosis.hpp"

namespace devsel::sim {
namespace {

struct Wrapper {
  static constexpr std::uint32_t expected_magic = 0x466243B1;

  std::uint32_t magic;
  std::uint32_t version;
  const char* data;
};

struct Header {
  static constexpr std::uint32_t expected_magic = 0xBA55ED50;

  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t entries_size;
};

struct Entry {
  static constexpr std::uint16_t ptx = 1;

  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t payload_size;
  std::uint32_t compressed_size;
  std::uint32_t unused[2];
  std::uint32_t architecture;
};

template <class T>
T read(const void* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

}  // namespace

std::optional<PtxImage> select_ptx(const void* fatbin_wrapper, int compute_capability) {
  const auto wrapper = read<Wrapper>(fatbin_wrapper);
  if (wrapper.magic != Wrapper::expected_magic) diagnose("unknown fatbin wrapper");
  const auto header = read<Header>(wrapper.data);
  if (header.magic != Header::expected_magic) diagnose("unknown fatbin format");

  bool has_ptx = false;
  std::optional<PtxImage> best;
  const char* position = wrapper.data + header.header_size;
  for (const char* end = position + header.entries_size; position < end;) {
    const auto entry = read<Entry>(position);
    const char* payload = position + entry.header_size;
    position = payload + entry.payload_size;
    if (entry.kind != Entry::ptx) continue;

    has_ptx = true;
    if (entry.compressed_size != 0) {
      diagnose("compressed fatbin: build the program with nvcc --no-compress");
    }

    const int architecture = static_cast<int>(entry.architecture);
    if (architecture > compute_capability || (best && architecture < best->architecture)) continue;
    best = {architecture, {payload, strnlen(payload, entry.payload_size)}};
  }

  if (!has_ptx) {
    diagnose(
        "fatbin without PTX: build with a virtual target, as in -arch=compute_75, and no -rdc");
  }
  return best;
}

}  // namespace devsel::sim
