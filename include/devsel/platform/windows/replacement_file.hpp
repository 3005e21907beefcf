#pragma once

#include <atomic>
#include <cstddef>
#include <cstring>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <devsel/core/format.hpp>
#include <devsel/platform/file_failure.hpp>
#include <devsel/platform/links.hpp>
#include <devsel/platform/utf8_path.hpp>
#include <devsel/platform/windows/api.hpp>
#include <devsel/platform/windows/error.hpp>
#include <devsel/platform/windows/file_handle.hpp>

namespace devsel::detail::platform {

class ReplacementFile {
 public:
  explicit ReplacementFile(const std::filesystem::path& path) {
    // Has the system decide whether the path may be written, which a rename would not ask. It
    // complains of sharing only once it has allowed that, and `commit` waits for the other program.
    OpenedFile old{path, win32::generic_write};
    if (old.error == win32::error_sharing_violation) old = {path, win32::read_control};

    if (!old.handle) {
      if (old.error != win32::error_file_not_found) fail_to_open(path, old.error);
      target_ = follow_links(full_path(path));
      create_temporary(0, {});
    } else if (win32::file_type(old.handle.get()) == win32::file_type_disk) {
      target_ = final_path(old.handle, path);
      create_temporary(attributes_to_keep(), access_list_of(old.handle));
    } else {
      file_ = std::move(old.handle);
    }
  }

  ReplacementFile(const ReplacementFile&) = delete;
  ReplacementFile& operator=(const ReplacementFile&) = delete;

  ~ReplacementFile() {
    file_.reset();
    if (!temporary_.empty()) win32::delete_file(temporary_.c_str());
  }

  void write(std::span<const std::byte> bytes) {
    for (win32::Dword count = 0; !bytes.empty(); bytes = bytes.subspan(count)) {
      require(win32::write_file(file_.get(), bytes.data(), one_transfer(bytes.size()), &count,
                                nullptr));
    }
  }

  void commit() {
    if (temporary_.empty()) return;

    // Without this, a power cut could leave the renamed file with data missing.
    require(win32::flush_file(file_.get()));
    file_.reset();

    // A virus scanner or an indexer holds a file for a moment, so this waits for up to two seconds.
    for (win32::Dword wait = 1; !rename_under_readers(); wait *= 2) {
      const win32::Dword error = rename_if_closed();
      if (error == 0) break;

      const bool may_be_held =
          error == win32::error_access_denied || error == win32::error_sharing_violation;
      if (!may_be_held || wait > 1024) {
        throw FileFailure{fmt::format("{}; the new contents are in \"{}\"",
                                      may_be_held
                                          ? "it may not be replaced, or another program has it open"
                                          : describe(error),
                                      to_utf8(std::exchange(temporary_, {})))};
      }
      win32::sleep(wait);
    }
    temporary_.clear();
  }

 private:
  /// MinGW's C++ library cannot read a link, and some drives cannot answer this call.
  static std::filesystem::path final_path(const FileHandle& file,
                                          const std::filesystem::path& path) {
    std::wstring target(win32::longest_text, L'\0');
    target.resize(win32::final_path(file.get(), target.data(), win32::longest_text, 0));
    return target.empty() ? follow_links(full_path(path)) : std::filesystem::path{target};
  }

  win32::Dword attributes_to_keep() const {
    const win32::Dword attributes = win32::file_attributes(unlimited(target_).c_str());
    require(attributes != win32::no_attributes);
    if ((attributes & win32::read_only) != 0)
      throw FileFailure{describe(win32::error_access_denied)};
    return attributes & win32::hidden_or_encrypted;
  }

  /// Empty on a file system that has none.
  static std::vector<std::byte> access_list_of(const FileHandle& file) {
    win32::Dword bytes = 0;
    win32::get_security(file.get(), win32::access_list, nullptr, 0, &bytes);
    std::vector<std::byte> list(bytes);
    if (bytes > 0) {
      require(win32::get_security(file.get(), win32::access_list, list.data(), bytes, &bytes));
    }
    return list;
  }

  /// It is in the target's folder, since a rename is atomic only within one volume.
  void create_temporary(win32::Dword attributes, std::vector<std::byte> access_list) {
    win32::SecurityAttributes security;
    if (!access_list.empty()) security.descriptor = access_list.data();

    // A name is not used twice, since it stays blocked while a deleted file is still open.
    static std::atomic<unsigned> count = 0;
    while (!file_) {
      const std::filesystem::path path =
          target_.parent_path() /
          fmt::format(".devsel-{}-{}.tmp", win32::current_process_id(), count++);
      OpenedFile made{path, win32::generic_write, win32::create_new, attributes, &security};
      if (made.handle) {
        file_ = std::move(made.handle);
        temporary_ = unlimited(path);
      } else if (made.error != win32::error_file_exists) {
        throw FileFailure{fmt::format("no file can be made in \"{}\": {}",
                                      to_utf8(target_.parent_path()), describe(made.error))};
      }
    }
  }

  /// Lets those who have the old file open go on reading it. It needs NTFS.
  bool rename_under_readers() const {
    const std::wstring name = unlimited(target_);
    const auto name_bytes = static_cast<win32::Dword>(name.size() * sizeof(wchar_t));
    const win32::RenameInfo start{
        win32::replace_existing | win32::posix_semantics, nullptr, name_bytes, {}};

    std::vector<std::byte> info(sizeof start + name_bytes);
    std::memcpy(info.data(), &start, sizeof start);
    std::memcpy(info.data() + offsetof(win32::RenameInfo, name), name.data(), name_bytes);

    const FileHandle file =
        OpenedFile{temporary_, win32::generic_write | win32::delete_access}.handle;
    if (!file || !win32::set_file_info(file.get(), win32::rename_info_class, info.data(),
                                       static_cast<win32::Dword>(info.size()))) {
      return false;
    }
    win32::flush_file(file.get());  // If it fails, a power cut still leaves one whole file.
    return true;
  }

  /// Returns the error, or 0.
  win32::Dword rename_if_closed() const {
    const std::wstring name = unlimited(target_);
    const win32::Dword flags = win32::replace_existing | win32::write_through;
    return win32::move_file(temporary_.c_str(), name.c_str(), flags) ? 0 : win32::last_error();
  }

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  FileHandle file_;
};

}  // namespace devsel::detail::platform
