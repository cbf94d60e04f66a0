// SPDX-License-Identifier: MIT
#pragma once

#include <string>

#include "tools/check/reference/evaluate.h"

namespace halfwave::check {

// Nothing if every output is allowed. Otherwise the first wrong ones, with their inputs, in hex.
std::optional<std::string> describe_mismatch(const Records& inputs, const Records& outputs,
                                             const std::vector<Allowed>& allowed);

// As in "0x3c00 (1)".
std::string describe_value(Scalar scalar, uint64_t bits);

}  // namespace halfwave::check
