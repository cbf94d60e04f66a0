// SPDX-License-Identifier: MIT

// max(min(a, b), min(max(a, b), c))  =>  med3(a, b, c)
// min(max(x, lo), hi)                =>  med3(x, min(lo, hi), hi)
// clamp(x, lo, hi)                   =>  med3(x, lo, hi)             (mode fast)
// a < b ? a : b                      =>  min(a, b)
//
// and so on through whole sorting networks. table.h explains how functions are recognised, and
// legality.cpp what is assumed of NaN, zeros and denormals. Nothing here rounds.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

inline constexpr PassName kMinMaxPass{"minmax", "min/max networks as med3, min3 and max3"};

bool lower_min_max(const PassContext& context);

// a > b ? (b > c ? b : min(a, c)) : (a > c ? a : min(b, c))  =>  max(min(a, b), min(max(a, b), c))
bool sort_decision_trees(const PassContext& context);

// Keeps the promise of a SPIR-V clamp, that `low` is at most `high`, until lower_min_max reads it.
nir_def* mark_clamp_bound(nir_builder* b, nir_op marker, nir_def* high, nir_def* low);
bool remove_clamp_bounds(const PassContext& context);

}  // namespace halfwave
