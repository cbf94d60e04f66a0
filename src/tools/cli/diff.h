// SPDX-License-Identifier: MIT
#pragma once

#include "tools/vulkan/executables.h"

namespace halfwave::cli {

// Two disassemblies in two columns, lined up by opcode.
std::string format_code_diff(std::string_view stock, std::string_view ours);

// The main statistics, and any other that differs.
std::string format_statistics_diff(const vulkan::Executable& stock, const vulkan::Executable& ours);

}  // namespace halfwave::cli
