// SPDX-License-Identifier: MIT
// The operations between the invocations of a subgroup, which are consecutive in their workgroup.
#pragma once

#include <span>

#include "tools/check/reference/operations.h"

namespace halfwave::check {

// `active` is one subgroup's invocations, in order. Each array has the components of the whole workgroup.
void apply_to_subgroup(const Program& program, const Node& node, std::span<const uint32_t> active,
                       std::span<const Component> values, std::span<const Component> masks,
                       std::span<Component> results);

}  // namespace halfwave::check
