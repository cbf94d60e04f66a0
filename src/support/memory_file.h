// SPDX-License-Identifier: MIT
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <utility>

namespace halfwave::support {

bool write_all(int descriptor, std::string_view bytes);

// A nameless file that child processes share, and that cannot be left behind.
class MemoryFile {
 public:
  MemoryFile();
  MemoryFile(MemoryFile&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), taken_(other.taken_) {}
  ~MemoryFile();

  int descriptor() const { return descriptor_; }
  std::string path() const;  // Also valid in other processes, while this one lives.

  std::string contents() const { return read_from(0); }
  // What has been added since the last call.
  std::string take();

 private:
  std::string read_from(off_t offset) const;

  int descriptor_;
  off_t taken_ = 0;
};

}  // namespace halfwave::support
