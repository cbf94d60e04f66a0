// SPDX-License-Identifier: MIT
#include "support/memory_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>

namespace halfwave::support {

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

MemoryFile::MemoryFile() : descriptor_(memfd_create("halfwave", MFD_CLOEXEC)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot create a temporary file");
}

MemoryFile::~MemoryFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string MemoryFile::path() const {
  return std::filesystem::canonical("/proc/self") / "fd" / std::to_string(descriptor_);
}

std::string MemoryFile::take() {
  std::string text = read_from(taken_);
  taken_ += std::ssize(text);
  return text;
}

std::string MemoryFile::read_from(off_t offset) const {
  std::string text;
  char buffer[1 << 14];
  for (ssize_t count = 0; (count = pread(descriptor_, buffer, sizeof buffer, offset)) > 0; offset += count) {
    text.append(buffer, count);
  }
  return text;
}

}  // namespace halfwave::support
