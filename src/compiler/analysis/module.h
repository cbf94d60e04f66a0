// SPDX-License-Identifier: MIT

// What a SPIR-V module declares, and NIR does not keep.

#pragma once

#include <cstdint>
#include <span>

namespace halfwave {

struct Module {
  static Module of(std::span<const std::uint32_t> words);

  // It may ask that NaNs and the signs of zeros be kept.
  bool may_preserve_specials = false;
  bool has_invariant_results = false;
  bool names_its_source = false;
};

}  // namespace halfwave
