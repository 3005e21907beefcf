// printf and assert in device code.

#include <cstdio>
#include <string>

#include "instructions/addressing.hpp"
#include "instructions/decode.hpp"

namespace devsel::sim {
namespace {

/// One lane's view of the call that it is making.
struct Call {
  Warp& warp;
  const Instruction& instruction;
  unsigned lane;

  template <class T>
  T load(Bits address) const {
    warp.active_lane = lane;
    T value;
    std::memcpy(&value, bytes_at<Access::read>(warp, lane, address, sizeof value), sizeof value);
    return value;
  }

  template <class T>
  T argument(unsigned index) const {
    return load<T>(warp.read(instruction.sources[index])[lane]);
  }

  std::string string_at(Bits address) const {
    if (address == 0) return "(null)";
    std::string string;
    while (const char c = load<char>(address++)) string += c;
    return string;
  }
};

/// The compiler packs printf's promoted arguments into a buffer, each at its natural alignment.
class Printer {
 public:
  explicit Printer(const Call& call) : call_(call), next_(call.argument<Bits>(1)) {}

  /// Gives the number of arguments, as the device's printf does.
  int print(std::string_view format) {
    while (!format.empty()) {
      const std::size_t end = format[0] == '%' ? format.find_first_of(conversions, 1) : 0;
      if (end == 0 || end == std::string_view::npos) {
        std::putchar(format[0]);
        format.remove_prefix(1);
      } else {
        convert(std::string(format.substr(0, end + 1)));
        format.remove_prefix(end + 1);
      }
    }
    return count_;
  }

 private:
  static constexpr std::string_view conversions = "%cdiouxXpeEfFgGaAs";

  template <class T>
  T take() {
    ++count_;
    next_ = round_up(next_, sizeof(T)) + sizeof(T);
    return call_.load<T>(next_ - sizeof(T));
  }

  void convert(std::string specifier) {
    for (auto star = specifier.find('*'); star != std::string::npos; star = specifier.find('*')) {
      specifier.replace(star, 1, std::to_string(take<int>()));
    }

    const char* format = specifier.c_str();
    const char conversion = specifier.back();
    if (conversion == '%') {
      std::putchar('%');
    } else if (conversion == 's') {
      std::printf(format, call_.string_at(take<Bits>()).c_str());
    } else if (std::string_view("eEfFgGaA").find(conversion) != std::string_view::npos) {
      std::printf(format, take<double>());
    } else if (specifier.find_first_of("lzp") != std::string::npos) {
      std::printf(format, take<Bits>());
    } else {
      std::printf(format, take<int>());
    }
  }

  const Call& call_;
  Bits next_;
  int count_ = 0;
};

void print(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    const Call call{warp, instruction, lane};
    const int count = Printer(call).print(call.string_at(call.argument<Bits>(0)));
    const Bits result = warp.read(instruction.results[0])[lane];
    std::memcpy(bytes_at<Access::write>(warp, lane, result, sizeof count), &count, sizeof count);
  });
}

void fail_assertion(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Call call{warp, instruction, first_lane(lanes)};
  const auto string = [&](unsigned index) { return call.string_at(call.argument<Bits>(index)); };
  const Dimensions& block = warp.block().index;
  const Dimensions thread = coordinates(warp.thread(call.lane), warp.block().launch.block_size);

  std::fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
               string(1).c_str(), call.argument<unsigned>(2), string(3).c_str(), block[0], block[1],
               block[2], thread[0], thread[1], thread[2], string(0).c_str());
  throw KernelAbort{.is_assertion = true};
}

}  // namespace

Handler system_call(std::string_view name) {
  if (name == "vprintf") return print;
  if (name == "__assertfail") return fail_assertion;
  return nullptr;
}

}  // namespace devsel::sim
