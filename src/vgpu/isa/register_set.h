// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <optional>

#include "vgpu/isa/bits.h"

namespace halfwave::vgpu {

inline constexpr unsigned kVectorCount = 256;
inline constexpr unsigned kScalarCount = 128;

// One bit for each VGPR, then one for each SGPR.
class RegisterSet {
 public:
  void insert(unsigned index) { words_[index / 64] |= u64{1} << index % 64; }

  void insert(const RegisterSet& other) {
    for (unsigned i = 0; i < kWords; ++i) words_[i] |= other.words_[i];
  }

  void erase(const RegisterSet& other) {
    for (unsigned i = 0; i < kWords; ++i) words_[i] &= ~other.words_[i];
  }

  bool contains(unsigned index) const { return words_[index / 64] >> index % 64 & 1; }

  bool overlaps(const RegisterSet& other) const {
    u64 common = 0;
    for (unsigned i = 0; i < kWords; ++i) common |= words_[i] & other.words_[i];
    return common != 0;
  }

  std::optional<unsigned> first_in_common(const RegisterSet& other) const {
    for (unsigned i = 0; i < kWords; ++i) {
      if (const u64 common = words_[i] & other.words_[i]) return 64 * i + std::countr_zero(common);
    }
    return std::nullopt;
  }

 private:
  static constexpr unsigned kWords = (kVectorCount + kScalarCount) / 64;

  std::array<u64, kWords> words_{};
};

}  // namespace halfwave::vgpu
