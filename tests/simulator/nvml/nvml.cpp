// NVML sees every board, whatever CUDA_VISIBLE_DEVICES says, and never initialises the runtime.

#include "nvml/nvml.hpp"

#include <algorithm>

#include "machine/boards.hpp"
#include "machine/calls.hpp"
#include "machine/machine.hpp"

namespace devsel::sim::nvml {

/// A handle is the address of one of these.
struct Board {};

namespace {

Board boards[max_devices];
int initialisations = 0;

bool exists(const Board* board) {
  return std::any_of(boards, boards + machine().settings.device_count,
                     [board](const Board& candidate) { return &candidate == board; });
}

/// The board's CUDA ordinal, if it has one.
std::optional<int> ordinal_of(const Board* board) {
  if (!exists(board)) return std::nullopt;

  const std::vector<int>& visible = visible_boards();
  const auto found = std::find(visible.begin(), visible.end(), board - boards);
  if (found == visible.end()) return std::nullopt;
  return static_cast<int>(found - visible.begin());
}

Status nvml_call(std::string_view name, const Board* board, const auto& body) {
  const MachineLock lock;
  const int device = ordinal_of(board).value_or(Fault::any_device);
  if (const int injected = begin_call(Library::nvml, name, device); injected != 0) {
    return static_cast<Status>(injected);
  }
  return initialisations > 0 || name == "nvmlInit" ? body() : uninitialised;
}

Status give_handle(std::optional<int> index, Board** board) {
  if (board == nullptr) return invalid_argument;
  if (!index) return not_found;
  *board = &boards[*index];
  return success;
}

}  // namespace

Status nvmlInit_v2() {
  return nvml_call("nvmlInit", nullptr, [] {
    const Settings& settings = machine().settings;
    if (!settings.nvml || settings.driver_version == 0) return driver_not_loaded;
    ++initialisations;
    return success;
  });
}

Status nvmlShutdown() {
  return nvml_call(__func__, nullptr, [] {
    --initialisations;
    return success;
  });
}

Status nvmlDeviceGetHandleByPciBusId_v2(const char* bus_id, Board** board) {
  return nvml_call("nvmlDeviceGetHandleByPciBusId", nullptr, [&] {
    return bus_id == nullptr ? invalid_argument : give_handle(board_at_pci_bus_id(bus_id), board);
  });
}

Status nvmlDeviceGetHandleByUUID(const char* uuid, Board** board) {
  return nvml_call(__func__, nullptr, [&] {
    if (uuid == nullptr) return invalid_argument;
    for (int index = 0; index < machine().settings.device_count; ++index) {
      if (board_uuid(index) == uuid) return give_handle(index, board);
    }
    return not_found;
  });
}

Status nvmlDeviceGetUtilizationRates(Board* board, Utilization* utilization) {
  return nvml_call(__func__, board, [&] {
    if (!exists(board) || utilization == nullptr) return invalid_argument;

    // The two differ, so that a caller who reads the wrong field is found out.
    const auto percent = static_cast<unsigned>(machine().settings.utilization);
    *utilization = {.gpu = percent, .memory = percent / 2};
    return success;
  });
}

Status nvmlDeviceGetMemoryInfo(Board* board, Memory* memory) {
  return nvml_call(__func__, board, [&] {
    if (!exists(board) || memory == nullptr) return invalid_argument;

    const std::size_t total = machine().settings.memory_bytes;
    const auto ordinal = ordinal_of(board);
    const std::size_t used = ordinal ? std::min(device_at(*ordinal).used_bytes, total) : 0;
    *memory = {.total = total, .free = total - used, .used = used};
    return success;
  });
}

}  // namespace devsel::sim::nvml
