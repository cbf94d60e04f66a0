// SPDX-License-Identifier: MIT
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace halfwave::cli {

bool write_all(int descriptor, std::string_view bytes);

// A file that is either replaced whole or left as it was.
class OutputFile {
 public:
  // Throws at once if the file cannot be written or is one of `inputs`, so that no work is wasted.
  explicit OutputFile(const std::filesystem::path& path, const std::vector<std::string>& inputs = {});

  void write(std::string_view contents) const;

 private:
  std::string name_;
  std::filesystem::path target_;  // with links followed
};

// A nameless file that child processes share, and that cannot be left behind.
class MemoryFile {
 public:
  MemoryFile();
  MemoryFile(MemoryFile&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~MemoryFile();

  int descriptor() const { return descriptor_; }
  std::string path() const;  // also valid in other processes, while this one lives
  std::string contents() const;

 private:
  int descriptor_;
};

}  // namespace halfwave::cli
