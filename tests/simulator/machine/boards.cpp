#include "machine/boards.hpp"

#include <array>
#include <cstdio>

#include "machine/diagnosis.hpp"
#include "machine/machine.hpp"

namespace devsel::sim {

std::string board_uuid(int board) {
  const std::string byte = text(Hex{static_cast<std::uint64_t>(uuid_byte(board))}).substr(2);
  std::string uuid = "GPU";
  for (const int group_bytes : {4, 2, 2, 2, 6}) {
    uuid += '-';
    for (int i = 0; i < group_bytes; ++i) uuid += byte;
  }
  return uuid;
}

std::string board_pci_bus_id(int board) {
  std::array<char, 24> id{};
  std::snprintf(id.data(), id.size(), "0000:%02X:00.0", first_pci_bus + board);
  return id.data();
}

std::optional<int> board_at_pci_bus_id(const char* bus_id) {
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned slot = 0;
  if (std::sscanf(bus_id, "%x:%x:%x", &domain, &bus, &slot) != 3) return std::nullopt;

  const int board = static_cast<int>(bus) - first_pci_bus;
  const bool exists = board >= 0 && board < machine().settings.device_count;
  if (domain != 0 || slot != 0 || !exists) return std::nullopt;
  return board;
}

}  // namespace devsel::sim
