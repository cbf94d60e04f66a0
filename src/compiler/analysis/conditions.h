// SPDX-License-Identifier: MIT
// The comparisons of integers that a branch's condition is made of.

#pragma once

#include <vector>

#include "compiler/analysis/lanes.h"

namespace halfwave {

// `(index < limit) == holds`
struct Check {
  Lane index;
  Lane limit;
  bool is_signed;
  bool holds;
};

// Adds those that follow if the condition is `holds`. Returns whether it also follows from them.
bool add_checks(Lane condition, bool holds, std::vector<Check>& checks);

// Those that hold wherever the block runs. Needs block indices.
std::vector<Check> checks_around(const nir_block* block);

}  // namespace halfwave
