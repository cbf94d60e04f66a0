// SPDX-License-Identifier: MIT
#pragma once

#include <string>
#include <vector>

#include "tools/check/program/program.h"

namespace halfwave::check {

// Each Transpose needs a buffer of zeros behind the others, with so many words for each invocation.
inline constexpr unsigned kScratchWords = 16;

// The Vulkan extensions and properties that the program needs, and that its SPIR-V capabilities do not imply.
std::vector<std::string> features_beyond_capabilities(const Program& program);

// SPIR-V 1.5 assembly, with the inputs at binding 0 and the outputs at binding 1. Node N is named %vN.
std::string to_spirv_assembly(const Program& program);

}  // namespace halfwave::check
