// SPDX-License-Identifier: MIT
// What SPIR-V assembly calls a program's operations and numbers.
#pragma once

#include <string>

#include "tools/check/program/program.h"

namespace halfwave::check {

// For the operations that are one instruction. Extended instructions start with their set.
std::string_view opcode_of(Op op, Scalar operand);
std::string_view conversion_opcode(Scalar from, Scalar to);

std::string fast_math_operand(FastMath flags);
std::string literal_text(Scalar scalar, uint64_t bits);

}  // namespace halfwave::check
