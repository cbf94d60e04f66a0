// SPDX-License-Identifier: MIT
#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace halfwave::vgpu {

// Anything that loses the device. Each layer that it passes through adds where it happened.
class Fault : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Fault(fmt::format_string<const Args&...> format, const Args&... args)
      : std::runtime_error(fmt::vformat(format, fmt::make_format_args(args...))) {}
};

}  // namespace halfwave::vgpu
