// SPDX-License-Identifier: MIT
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <string>
#include <system_error>

namespace halfwave::check {

// A nameless file that others append to.
class LogFile {
 public:
  LogFile() : descriptor_(memfd_create("halfwave-log", MFD_CLOEXEC)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot create a log");
    fcntl(descriptor_, F_SETFL, O_APPEND);
  }
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  // What has been written since the last call.
  std::string take() {
    std::string text;
    char buffer[4096];
    for (ssize_t count = 0; (count = pread(descriptor_, buffer, sizeof buffer, taken_)) > 0; taken_ += count) {
      text.append(buffer, count);
    }
    return text;
  }

 private:
  int descriptor_;
  off_t taken_ = 0;
};

}  // namespace halfwave::check
