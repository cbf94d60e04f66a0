// SPDX-License-Identifier: MIT
#pragma once

#include <string>
#include <string_view>

#include "vgpu/isa/fault.h"
#include "vgpu/isa/instruction.h"

namespace halfwave::vgpu {

// Prints what will be executed, in a notation close to LLVM's. Implicit operands are shown, constants are
// bit patterns, and a part of a register is a suffix: .l, .h, or .b0 to .b3.
std::string disassemble(const Instruction& instruction);

Fault fault_at(const Instruction& instruction, std::string_view cause);

}  // namespace halfwave::vgpu
