#include <devsel/platform/windows/api.hpp>

#include <cstddef>

#include <devsel/platform/memory.hpp>
#include <devsel/platform/processor.hpp>

#include "support/catch.hpp"
#include "support/windows.hpp"

namespace devsel::test::api_windows_test {

namespace platform = detail::platform;
using namespace platform::win32;

TEST_CASE("our structures are laid out as those of windows.h", "[platform]") {
  using Part = SYSTEM_LOGICAL_PROCESSOR_INFORMATION;
  STATIC_REQUIRE(sizeof(Position) == sizeof(OVERLAPPED));
  STATIC_REQUIRE(offsetof(Position, offset) == offsetof(OVERLAPPED, Offset));
  STATIC_REQUIRE(sizeof(SecurityAttributes) == sizeof(SECURITY_ATTRIBUTES));
  STATIC_REQUIRE(sizeof(RenameInfo) == sizeof(FILE_RENAME_INFO));
  STATIC_REQUIRE(offsetof(RenameInfo, name) == offsetof(FILE_RENAME_INFO, FileName));
  STATIC_REQUIRE(sizeof(MemoryStatus) == sizeof(MEMORYSTATUSEX));
  STATIC_REQUIRE(offsetof(MemoryStatus, free_physical) == offsetof(MEMORYSTATUSEX, ullAvailPhys));
  STATIC_REQUIRE(sizeof(ProcessorPart) == sizeof(Part));
  STATIC_REQUIRE(offsetof(ProcessorPart, cache_level) == offsetof(Part, Cache.Level));
  STATIC_REQUIRE(offsetof(ProcessorPart, cache_bytes) == offsetof(Part, Cache.Size));
}

TEST_CASE("our constants are those of windows.h", "[platform]") {
  STATIC_REQUIRE(error_file_not_found == ERROR_FILE_NOT_FOUND);
  STATIC_REQUIRE(error_access_denied == ERROR_ACCESS_DENIED);
  STATIC_REQUIRE(error_sharing_violation == ERROR_SHARING_VIOLATION);
  STATIC_REQUIRE(error_end_of_file == ERROR_HANDLE_EOF);
  STATIC_REQUIRE(error_file_exists == ERROR_FILE_EXISTS);
  STATIC_REQUIRE(generic_read == GENERIC_READ);
  STATIC_REQUIRE(generic_write == GENERIC_WRITE);
  STATIC_REQUIRE(delete_access == DELETE);
  STATIC_REQUIRE(read_control == READ_CONTROL);
  STATIC_REQUIRE(read_only == FILE_ATTRIBUTE_READONLY);
  STATIC_REQUIRE(hidden_or_encrypted == (FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_ENCRYPTED));
  STATIC_REQUIRE(no_attributes == INVALID_FILE_ATTRIBUTES);
  STATIC_REQUIRE(share_all == (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE));
  STATIC_REQUIRE(create_new == CREATE_NEW);
  STATIC_REQUIRE(open_existing == OPEN_EXISTING);
  STATIC_REQUIRE(file_type_disk == FILE_TYPE_DISK);
  STATIC_REQUIRE(access_list == DACL_SECURITY_INFORMATION);
  STATIC_REQUIRE(rename_info_class == FileIdExtdDirectoryRestartInfo + 2);  // MinGW lacks it.
  STATIC_REQUIRE(replace_existing == MOVEFILE_REPLACE_EXISTING);
  STATIC_REQUIRE(write_through == MOVEFILE_WRITE_THROUGH);
  STATIC_REQUIRE(reserve_and_commit == (MEM_RESERVE | MEM_COMMIT));
  STATIC_REQUIRE(release == MEM_RELEASE);
  STATIC_REQUIRE(read_write == PAGE_READWRITE);
  STATIC_REQUIRE(no_slot == FLS_OUT_OF_INDEXES);
  STATIC_REQUIRE(all_groups == ALL_PROCESSOR_GROUPS);
  STATIC_REQUIRE(relation_cache == RelationCache);
  STATIC_REQUIRE(obeys_escape_codes == ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  STATIC_REQUIRE(search_default_folders == LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  STATIC_REQUIRE(search_beside_library == LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
  STATIC_REQUIRE(pin_module == GET_MODULE_HANDLE_EX_FLAG_PIN);
  STATIC_REQUIRE(module_by_address == GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS);
  STATIC_REQUIRE(utf8_page == CP_UTF8);
  STATIC_REQUIRE(refuse_invalid_bytes == MB_ERR_INVALID_CHARS);
  STATIC_REQUIRE(refuse_invalid_units == WC_ERR_INVALID_CHARS);
}

TEST_CASE("the CPUs granted follow the process's affinity", "[platform]") {
  DWORD_PTR own = 0;
  DWORD_PTR system = 0;
  REQUIRE(GetProcessAffinityMask(GetCurrentProcess(), &own, &system));
  CHECK(platform::affinity_cpus() <= platform::online_cpus());

  REQUIRE(SetProcessAffinityMask(GetCurrentProcess(), own & (~own + 1)));
  CHECK(platform::affinity_cpus() == 1);
  SetProcessAffinityMask(GetCurrentProcess(), own);
}

TEST_CASE("Windows gives the free memory, and refuses more than there can be", "[platform]") {
  CHECK(platform::free_memory_bytes() > 0);
  CHECK(platform::map_pages(std::size_t{1} << 60) == nullptr);
}

}  // namespace devsel::test::api_windows_test
