// SPDX-License-Identifier: MIT
// Has ACO turn one parallel copy into machine code.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/target/chip.h"

namespace halfwave::copies {

// Places are counted in bytes, from the start of their register file.
struct Copy {
  enum class Source : uint8_t { Vgprs, Sgprs, Constant };

  unsigned to;
  unsigned bytes;
  Source source;
  uint64_t from;  // Or the constant.
};

struct Conditions {
  Chip chip;
  bool is_repaired = true;
  bool flushes_f16 = false;
};

std::vector<uint32_t> lower(const std::vector<Copy>& copies, const Conditions& conditions);

}  // namespace halfwave::copies
