// SPDX-License-Identifier: MIT
#pragma once

#include <string>
#include <string_view>

namespace halfwave::cli {

// Turns what the driver wrote to HALFWAVE_EXPLAIN into a list for people, by source line.
// Lines in `shader_path` itself are shown without the file's name.
std::string format_remarks(std::string_view log, std::string_view shader_path);

}  // namespace halfwave::cli
