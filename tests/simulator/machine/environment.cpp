// The machine as environment variables describe it.

#include <cuda_runtime_api.h>

#include <charconv>
#include <cstdlib>
#include <limits>

#include "machine/boards.hpp"
#include "machine/diagnosis.hpp"
#include "machine/machine.hpp"

namespace devsel::sim {
namespace {

std::optional<std::uint64_t> parse_count(std::string_view digits) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc{} || end != digits.end()) return std::nullopt;
  return value;
}

template <class T>
void read_variable(const char* name, T& field, T limit = std::numeric_limits<T>::max()) {
  const char* value = std::getenv(name);
  if (value == nullptr) return;

  const auto count = parse_count(value);
  if (!count || *count > static_cast<std::uint64_t>(limit)) {
    stop({text(name, " cannot be \"", value, "\": it is not a whole number in range")});
  }
  field = static_cast<T>(*count);
}

/// An entry of CUDA_VISIBLE_DEVICES is an index, or the start of exactly one UUID.
std::optional<int> board_named(std::string_view entry) {
  const auto index = parse_count(entry);
  std::optional<int> match;
  for (int board = 0; board < machine().settings.device_count; ++board) {
    if (index == static_cast<std::uint64_t>(board)) return board;
    if (!entry.starts_with("GPU-") || !board_uuid(board).starts_with(entry)) continue;
    if (match) return std::nullopt;
    match = board;
  }
  return match;
}

std::vector<int> read_visible_boards() {
  std::vector<int> boards;
  const char* variable = std::getenv("CUDA_VISIBLE_DEVICES");
  if (variable == nullptr) {
    for (int board = 0; board < machine().settings.device_count; ++board) boards.push_back(board);
    return boards;
  }

  std::bitset<max_devices> listed;
  std::string_view rest = variable;
  while (const auto board = board_named(rest.substr(0, rest.find(',')))) {
    if (listed[static_cast<std::size_t>(*board)]) break;
    listed.set(static_cast<std::size_t>(*board));
    boards.push_back(*board);

    const std::size_t comma = rest.find(',');
    if (comma == std::string_view::npos) break;
    rest.remove_prefix(comma + 1);
  }
  return boards;
}

}  // namespace

Settings settings_from_environment() {
  Settings settings;
  settings.driver_version = CUDART_VERSION;
  read_variable("DEVSEL_SIM_DEVICE_COUNT", settings.device_count, max_devices);
  read_variable("DEVSEL_SIM_MEMORY_BYTES", settings.memory_bytes);
  read_variable("DEVSEL_SIM_DRIVER_VERSION", settings.driver_version);
  read_variable("DEVSEL_SIM_COMPUTE_CAPABILITY", settings.compute_capability);
  read_variable("DEVSEL_SIM_PEER_ACCESS", settings.peer_access);
  read_variable("DEVSEL_SIM_CUBLAS", settings.cublas);
  read_variable("DEVSEL_SIM_CUBLAS_LT", settings.cublas_lt);
  read_variable("DEVSEL_SIM_CUDNN", settings.cudnn);
  read_variable("DEVSEL_SIM_RELU_KEEPS_NAN", settings.relu_keeps_nan);
  read_variable("DEVSEL_SIM_NVML", settings.nvml);
  read_variable("DEVSEL_SIM_UTILIZATION", settings.utilization, 100);
  read_variable("DEVSEL_SIM_NOT_READY_ANSWERS", settings.not_ready_answers);
  read_variable("DEVSEL_SIM_ONE_LANE", settings.one_lane);
  read_variable("DEVSEL_SIM_CHECK_UNINITIALISED", settings.check_uninitialised);
  read_variable("DEVSEL_SIM_COUNT_TRAFFIC", settings.count_traffic);
  return settings;
}

const std::vector<int>& visible_boards() {
  auto& boards = machine().visible_boards;
  if (!boards) boards = read_visible_boards();
  return *boards;
}

}  // namespace devsel::sim
