#pragma once

// What identifies each board, whatever its CUDA ordinal.

#include <optional>
#include <string>

namespace devsel::sim {

inline constexpr const char* board_name = "devsel CUDA simulator (not a GPU)";
inline constexpr int first_pci_bus = 0x10;

/// Every byte of a board's UUID has this value.
inline int uuid_byte(int board) { return 0xA0 + board; }

std::string board_uuid(int board);
std::string board_pci_bus_id(int board);
std::optional<int> board_at_pci_bus_id(const char* bus_id);

}  // namespace devsel::sim
