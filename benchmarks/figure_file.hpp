#pragma once

#include <devsel/io/common/atomic_file.hpp>

#include <filesystem>
#include <fstream>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

namespace benchmark {

/// Where a report's JSON or chart goes. A file is replaced whole after each case. Standard output,
/// which is "-", and a pipe are written once, at the end. An empty path is nowhere.
class FigureFile {
 public:
  FigureFile(const char* option, std::string path)
      : option_{option},
        path_{std::move(path)},
        is_file_{!path_.empty() && path_ != "-" && !std::filesystem::is_other(path_)} {
    // Better to learn of a bad path now than after the first case.
    if (is_file_) const AtomicFile trial{option_, path_};
  }

  void save(const std::string& text) const {
    if (!is_file_) return;
    AtomicFile file{option_, path_};
    file.write(std::as_bytes(std::span{text}));
    file.commit();
  }

  void finish(const std::string& text) const {
    if (is_file_ || path_.empty()) return save(text);
    if (path_ == "-") return fmt::print("{}", text);

    if (!(std::ofstream{path_} << text << std::flush)) {
      throw std::runtime_error(fmt::format("{}: cannot write \"{}\"", option_, path_));
    }
  }

 private:
  using AtomicFile = devsel::detail::io::AtomicFile;

  const char* option_;
  std::string path_;
  bool is_file_;
};

}  // namespace benchmark
