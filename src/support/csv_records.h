// SPDX-License-Identifier: MIT
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace halfwave::support {

using Cells = std::vector<std::string>;

// Calls `visit` with the cells of each row. Throws std::runtime_error for a stray quotation mark or too many columns.
void for_each_record(std::string_view text, char separator, const std::function<void(Cells&)>& visit);

}  // namespace halfwave::support
