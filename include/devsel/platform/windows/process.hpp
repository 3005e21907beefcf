#pragma once

#include <io.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include <devsel/platform/windows/api.hpp>

namespace devsel::detail::platform {

inline std::int64_t process_id() { return win32::current_process_id(); }

inline bool on_fork(void (* /*prepare*/)(), void (* /*parent*/)(), void (* /*child*/)()) {
  return true;
}

/// A console obeys escape codes only once it has been asked to.
inline bool is_terminal(std::FILE* file) {
  if (_fileno(file) < 0) return false;  // As stderr is, in a program with no console.

  auto* console = reinterpret_cast<win32::Handle>(_get_osfhandle(_fileno(file)));
  win32::Dword mode = 0;
  return win32::get_console_mode(console, &mode) &&
         win32::set_console_mode(console, mode | win32::obeys_escape_codes);
}

class ThreadSlot {
 public:
  bool exists() const { return slot_ != win32::no_slot; }
  void* get() const { return win32::get_slot(slot_); }
  bool set(void* from_malloc) const { return win32::set_slot(slot_, from_malloc) != 0; }

 private:
  win32::Dword slot_ = win32::allocate_slot(&std::free);
};

}  // namespace devsel::detail::platform
