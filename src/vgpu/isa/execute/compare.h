// SPDX-License-Identifier: MIT
// A comparison is the set of relations between its sources that make it true.
#pragma once

#include <array>

#include "vgpu/isa/bits.h"

namespace halfwave::vgpu {

enum Relation : u32 { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

// By their sets of relations.
inline constexpr std::array kConditionNames = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                               "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};

template <typename T>
constexpr u32 relation_of(T a, T b) {
  return a < b ? kLess : a == b ? kEqual : kGreater;
}

}  // namespace halfwave::vgpu
