// SPDX-License-Identifier: MIT
// What the handlers of ioctls share.
#pragma once

#include <cerrno>
#include <cstdio>
#include <span>
#include <string_view>
#include <system_error>

#include "vgpu/isa/bits.h"

namespace halfwave::vgpu {

// Makes the current ioctl or mmap fail with this errno.
[[noreturn]] inline void fail(int error) { throw std::system_error(error, std::generic_category()); }

inline void report(std::string_view what, std::string_view why) {
  std::fprintf(stderr, "halfwave: %.*s: %.*s\n", static_cast<int>(what.size()), what.data(),
               static_cast<int>(why.size()), why.data());
}

template <typename T>
T& as(void* argument) {
  if (!argument) fail(EFAULT);
  return *static_cast<T*>(argument);
}

// The kernel's interface passes pointers as integers.
template <typename T>
std::span<T> user_array(u64 pointer, size_t count) {
  if (pointer == 0 && count != 0) fail(EFAULT);
  return {reinterpret_cast<T*>(pointer), count};  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace halfwave::vgpu
