// SPDX-License-Identifier: MIT
// A tile of multiply-adds can be paired along its rows or along its columns:
//
//   (r0, r1) * c0, (r0, r1) * c1  =>  r0 * (c0, c1), r1 * (c0, c1)
//
// Each pair of rows has to be gathered, or else each pair of columns, so the shorter side is the cheaper one. No small
// move gets from one to the other, since every accumulator must turn at once.

#pragma once

#include <span>

#include "compiler/nir/pack/plan.h"

namespace halfwave::pack {

// The nodes are in program order. Leaves the plan as it is unless that lowers its cost.
void try_turning(Plan& plan, std::span<const NodeId> nodes);

}  // namespace halfwave::pack
