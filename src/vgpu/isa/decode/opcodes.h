// SPDX-License-Identifier: MIT
// Which operation an opcode number means on a chip.
#pragma once

#include <string_view>

#include "vgpu/chips.h"
#include "vgpu/isa/bits.h"
#include "vgpu/isa/instruction.h"

namespace halfwave::vgpu {

struct Opcode {
  std::string_view name;                 // Empty if the chip has no such opcode.
  const Operation* operation = nullptr;  // Null if it is not implemented.
};

Opcode find_opcode(const Chip& chip, Format format, unsigned number);

}  // namespace halfwave::vgpu
