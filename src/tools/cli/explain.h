// SPDX-License-Identifier: MIT
#pragma once

#include <string>
#include <string_view>

#include "support/remarks.h"
#include "tools/vulkan/executables.h"

namespace halfwave::cli {

// Turns what the driver wrote to HALFWAVE_EXPLAIN into a list for people, by source line.
// Lines in `shader_path` itself are shown without the file's name.
std::string format_remarks(const support::Remarks& remarks, std::string_view shader_path, bool is_changed);

// A near miss may recommend mode fast only if that makes the rewrite. Otherwise it gives way to what stops it there.
void check_advice(support::Remarks& safe, const support::Remarks& fast);

// Nothing unless mode fast gives better code.
std::string format_gain_of_fast(const vulkan::Executable& safe, const vulkan::Executable& fast,
                                const support::Remarks& in_safe, const support::Remarks& in_fast);

}  // namespace halfwave::cli
