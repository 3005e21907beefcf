// %tid, %ctaid, %laneid and the other registers that the hardware fills in.

#include <ctime>

#include "instructions/decode.hpp"
#include "instructions/lanewise.hpp"
#include "machine/diagnosis.hpp"

namespace devsel::sim {
namespace {

/// The handler for a lambda of the warp, the lane and the axis.
template <class Function>
Handler reading(Function /*function*/) {
  return [](Warp& warp, const Instruction& instruction, LaneMask lanes) {
    Row& result = warp.write(instruction.results[0]);
    const unsigned axis = instruction.variant;
    for_each_lane(lanes, [&](unsigned lane) { result[lane] = Function{}(warp, lane, axis); });
  };
}

Handler on_axis(std::string_view name) {
  if (name == "%tid") {
    return reading([](const Warp& warp, unsigned lane, unsigned axis) {
      return coordinates(warp.thread(lane), warp.block().launch.block_size)[axis];
    });
  }
  if (name == "%ntid") {
    return reading([](const Warp& warp, unsigned /*lane*/, unsigned axis) {
      return warp.block().launch.block_size[axis];
    });
  }
  if (name == "%ctaid") {
    return reading([](const Warp& warp, unsigned /*lane*/, unsigned axis) {
      return warp.block().index[axis];
    });
  }
  if (name == "%nctaid") {
    return reading([](const Warp& warp, unsigned /*lane*/, unsigned axis) {
      return warp.block().launch.grid_size[axis];
    });
  }
  return nullptr;
}

template <class Function>
Handler of_lane(Function /*function*/) {
  return reading([](const Warp&, unsigned lane, unsigned) { return Function{}(lane); });
}

Bits nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<Bits>(now.tv_sec * 1'000'000'000 + now.tv_nsec);
}

Handler scalar(std::string_view name) {
  if (name == "%laneid") return of_lane([](unsigned lane) { return lane; });
  if (name == "%lanemask_eq") return of_lane([](unsigned lane) { return Bits{1} << lane; });
  if (name == "%lanemask_lt") return of_lane([](unsigned lane) { return low_bits(lane); });
  if (name == "%lanemask_le") return of_lane([](unsigned lane) { return low_bits(lane + 1); });
  if (name == "%lanemask_ge") return of_lane([](unsigned lane) { return ~low_bits(lane); });
  if (name == "%lanemask_gt") return of_lane([](unsigned lane) { return ~low_bits(lane + 1); });
  if (name == "%smid") return of_lane([](unsigned) { return 0U; });
  if (name == "%clock" || name == "%clock64" || name == "%globaltimer") {
    return of_lane([](unsigned) { return nanoseconds(); });
  }
  if (name == "%warpid") {
    return reading([](const Warp& warp, unsigned, unsigned) { return warp.index(); });
  }
  if (name == "%dynamic_smem_size") {
    return reading([](const Warp& warp, unsigned, unsigned) {
      return warp.block().launch.dynamic_shared_bytes;
    });
  }
  return nullptr;
}

}  // namespace

void decode_special_register(std::string_view name, Instruction& instruction) {
  if (name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z")) {
    instruction.variant = static_cast<unsigned>(name.back() - 'x');
    instruction.execute = on_axis(name.substr(0, name.size() - 2));
  } else {
    instruction.execute = scalar(name);
  }

  if (instruction.execute == nullptr) diagnose("unsupported PTX register `", name, "`");
}

}  // namespace devsel::sim
