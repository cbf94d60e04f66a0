// SPDX-License-Identifier: MIT
// Programs as text: how the fuzzer shows a shrunk shader, and how one is kept as a test.
//
//   dispatch 256 64 32             invocations, workgroup size, wave size
//   controls f16 rte preserve      also rtz, flush and specials
//   input f16x2 7                  type, seed
//   %0 = u32 invocation
//   %1 = f16x2 load %0 0           operands, then literals
//   %2 = f16x2 mul %1 %1 precise
//   output %2
#pragma once

#include <string>
#include <string_view>

#include "tools/check/program/program.h"

namespace halfwave::check {

std::string to_text(const Program& program);

// Throws std::runtime_error, with the line, unless the text is a well-formed program.
Program parse_program(const std::string& text);

}  // namespace halfwave::check
