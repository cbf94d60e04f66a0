// SPDX-License-Identifier: MIT
// The ways in which shaders write distances, averages, packed words and medians of integers.
#pragma once

#include "tools/check/program/builder.h"

namespace halfwave::check {

inline constexpr unsigned kDistanceSpellings = 5;
// The last two need a signed type in which the difference does not wrap.
Value distance(Value a, Value b, unsigned spelling);

inline constexpr unsigned kAverageSpellings = 3;
// The first two need a type in which the sum does not wrap.
Value average(Value a, Value b, bool rounds_up, unsigned spelling);

inline constexpr unsigned kPackSpellings = 4;
// A u32 of two or four scalars. The last two spellings do not mask them.
Value pack_parts(const Values& parts, unsigned spelling);

// Each bit of `spelling` turns the comparisons of one pair around.
Value median_by_decisions(Value a, Value b, Value c, unsigned spelling);
inline constexpr unsigned kDecisionSpellings = 8;

}  // namespace halfwave::check
