// SPDX-License-Identifier: MIT
#pragma once

#include <optional>
#include <span>

#include "tools/check/program/program.h"

namespace halfwave::check {

// One component of an integer or Boolean operation on operands of type `source`.
// Has no value where SPIR-V leaves the result undefined.
std::optional<uint64_t> integer_result(const Node& node, Scalar source, std::span<const uint64_t, 3> operands);

}  // namespace halfwave::check
