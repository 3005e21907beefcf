#pragma once

// The part of the Windows API that devsel calls. <windows.h> would give every user its thousands of
// macros. Each function has a name of our own, bound to the system's symbol, so it does not clash
// with that header's declaration.

#include <cstddef>
#include <cstdint>

#ifndef _WIN64
#error "devsel needs 64-bit Windows"
#endif

#ifdef _MSC_VER
#pragma comment(lib, "advapi32")
#endif

namespace devsel::detail::platform::win32 {

using Bool = int;
using Dword = std::uint32_t;
using Handle = void*;

/// OVERLAPPED, which gives a read its place in the file.
struct Position {
  std::uintptr_t internal[2] = {};
  std::uint64_t offset = 0;
  Handle event = nullptr;
};

struct SecurityAttributes {
  Dword size = sizeof(SecurityAttributes);
  void* descriptor = nullptr;
  Bool is_inherited = 0;
};

/// The start of FILE_RENAME_INFO. The name runs on past its end.
struct RenameInfo {
  Dword flags;
  Handle root;
  Dword name_bytes;
  wchar_t name[1];
};

struct MemoryStatus {
  Dword size = sizeof(MemoryStatus);
  Dword load = 0;
  std::uint64_t total_physical = 0;
  std::uint64_t free_physical = 0;
  std::uint64_t rest[5] = {};
};

/// SYSTEM_LOGICAL_PROCESSOR_INFORMATION, as it is for a cache.
struct ProcessorPart {
  std::uintptr_t cpus;
  int relation;
  alignas(8) std::uint8_t cache_level;
  Dword cache_bytes;
  std::uint64_t rest;
};

inline constexpr Dword error_file_not_found = 2;
inline constexpr Dword error_access_denied = 5;
inline constexpr Dword error_sharing_violation = 32;
inline constexpr Dword error_end_of_file = 38;
inline constexpr Dword error_file_exists = 80;

Dword last_error() asm("GetLastError");
Bool close_handle(Handle object) asm("CloseHandle");

// Files

inline constexpr Dword generic_read = 0x8000'0000;
inline constexpr Dword generic_write = 0x4000'0000;
inline constexpr Dword delete_access = 0x1'0000;
inline constexpr Dword read_control = 0x2'0000;
inline constexpr Dword share_all = 7;
inline constexpr Dword create_new = 1;
inline constexpr Dword open_existing = 3;
inline constexpr Dword file_type_disk = 1;
inline constexpr Dword read_only = 1;
inline constexpr Dword hidden_or_encrypted = 0x4002;
inline constexpr Dword no_attributes = 0xFFFF'FFFF;
inline constexpr Dword access_list = 4;
inline constexpr int rename_info_class = 22;
inline constexpr Dword replace_existing = 1;
inline constexpr Dword posix_semantics = 2;
inline constexpr Dword write_through = 8;

Handle create_file(const wchar_t* path, Dword access, Dword share, SecurityAttributes* security,
                   Dword disposition, Dword flags, Handle model) asm("CreateFileW");
Dword file_attributes(const wchar_t* path) asm("GetFileAttributesW");
Dword full_path(const wchar_t* path, Dword room, wchar_t* out,
                wchar_t** name) asm("GetFullPathNameW");
Dword file_type(Handle file) asm("GetFileType");
Bool file_size(Handle file, std::uint64_t* bytes) asm("GetFileSizeEx");
Bool read_file(Handle file, void* out, Dword bytes, Dword* done, Position* at) asm("ReadFile");
Bool write_file(Handle file, const void* in, Dword bytes, Dword* done,
                Position* at) asm("WriteFile");
Bool flush_file(Handle file) asm("FlushFileBuffers");
Dword final_path(Handle file, wchar_t* out, Dword room,
                 Dword flags) asm("GetFinalPathNameByHandleW");
Bool get_security(Handle object, Dword parts, void* out, Dword room,
                  Dword* needed) asm("GetKernelObjectSecurity");
Bool set_file_info(Handle file, int kind, void* info,
                   Dword bytes) asm("SetFileInformationByHandle");
Bool move_file(const wchar_t* from, const wchar_t* to, Dword flags) asm("MoveFileExW");
Bool delete_file(const wchar_t* path) asm("DeleteFileW");

// Memory

inline constexpr Dword reserve_and_commit = 0x3000;
inline constexpr Dword release = 0x8000;
inline constexpr Dword read_write = 4;

void* virtual_alloc(void* at, std::size_t bytes, Dword kind, Dword access) asm("VirtualAlloc");
Bool virtual_free(void* at, std::size_t bytes, Dword kind) asm("VirtualFree");
Bool memory_status(MemoryStatus* out) asm("GlobalMemoryStatusEx");

// Processes and processors

inline constexpr Dword no_slot = 0xFFFF'FFFF;
inline constexpr std::uint16_t all_groups = 0xFFFF;
inline constexpr int relation_cache = 2;
inline constexpr Dword obeys_escape_codes = 4;

Handle current_process() asm("GetCurrentProcess");
Dword current_process_id() asm("GetCurrentProcessId");
void sleep(Dword milliseconds) asm("Sleep");
Dword allocate_slot(void (*destroy)(void*)) asm("FlsAlloc");
void* get_slot(Dword slot) asm("FlsGetValue");
Bool set_slot(Dword slot, void* value) asm("FlsSetValue");
Dword active_processors(std::uint16_t group) asm("GetActiveProcessorCount");
Bool affinity(Handle process, std::uintptr_t* own,
              std::uintptr_t* system) asm("GetProcessAffinityMask");
Bool processor_groups(Handle process, std::uint16_t* count,
                      std::uint16_t* out) asm("GetProcessGroupAffinity");
Bool processor_parts(ProcessorPart* out, Dword* bytes) asm("GetLogicalProcessorInformation");
Bool get_console_mode(Handle console, Dword* mode) asm("GetConsoleMode");
Bool set_console_mode(Handle console, Dword mode) asm("SetConsoleMode");
Dword environment_variable(const wchar_t* name, wchar_t* out,
                           Dword room) asm("GetEnvironmentVariableW");

// Libraries

inline constexpr Dword search_default_folders = 0x1000;
inline constexpr Dword search_beside_library = 0x100;
inline constexpr Dword pin_module = 1;
inline constexpr Dword module_by_address = 4;

Handle load_library(const wchar_t* file, Handle reserved, Dword flags) asm("LoadLibraryExW");
void* procedure_address(Handle library, const char* name) asm("GetProcAddress");
Bool find_module(Dword flags, const void* address, Handle* out) asm("GetModuleHandleExW");
Dword module_file(Handle library, wchar_t* out, Dword room) asm("GetModuleFileNameW");

// Text

inline constexpr unsigned utf8_page = 65001;
inline constexpr Dword refuse_invalid_bytes = 8;
inline constexpr Dword refuse_invalid_units = 0x80;

Bool is_valid_code_page(unsigned page) asm("IsValidCodePage");
int to_wide(unsigned page, Dword flags, const char* in, int count, wchar_t* out,
            int room) asm("MultiByteToWideChar");
int from_wide(unsigned page, Dword flags, const wchar_t* in, int count, char* out, int room,
              const char* substitute, Bool* substituted) asm("WideCharToMultiByte");

/// The most letters that a path or an environment variable may have, with the closing zero.
inline constexpr Dword longest_text = 32'768;

}  // namespace devsel::detail::platform::win32
