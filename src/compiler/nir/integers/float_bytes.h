// SPDX-License-Identifier: MIT
// Floats that become bytes. v_cvt_pk_u8_f32 rounds by the f32 mode, saturates, and gives 0 for NaN.

#pragma once

#include "compiler/analysis/lanes.h"

namespace halfwave::integers {

struct FloatByte {
  Lane value;
  // It must be truncated first.
  bool has_fraction;

  // Only if the conversion as written stays within 0 and 255, since it would wrap.
  static std::optional<FloatByte> of(Lane byte, bool rounds_to_nearest);
};

}  // namespace halfwave::integers
