// SPDX-License-Identifier: MIT
// Recognises |a - b|, however it is spelled.
//
// Once it is known which of the two is larger, each minimum, absolute value and selection picks a side, and what is
// left is linear. So an expression is evaluated for a > b, a = b and a < b, and must give a - b, 0 and b - a. For
// max(a, b) - min(a, b), the first case picks a and b, and the last b and a.

#pragma once

#include "compiler/nir/integers/polynomial.h"

namespace halfwave::integers {

// One term, whose slices are unsigned.
std::optional<Polynomial> as_distance(Expander& expander, Lane lane);

}  // namespace halfwave::integers
