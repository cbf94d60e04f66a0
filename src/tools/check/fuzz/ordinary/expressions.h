// SPDX-License-Identifier: MIT
// Random expressions of any type, whose floats never round.
//
// C++ evaluates a call's arguments in any order, so no expression may draw two random values.
#pragma once

#include <array>

#include "tools/check/fuzz/generate.h"
#include "tools/check/fuzz/ordinary/swarm.h"
#include "tools/check/program/builder.h"
#include "tools/check/program/random.h"

namespace halfwave::check {

// Where in the program an expression stands.
struct Place {
  Values variables;
  Values conditions;  // Computed at the start.
  Values passes;      // Of the loops around it.
  unsigned depth = 0;
  bool is_diverged = false;
  bool is_in_switch = false;
};

class Expressions {
 public:
  Expressions(Builder& builder, Random& random, const Features& features, const Place& place);

  // Most types are one of two favourites, so that values feed each other.
  Type type();
  // A float is at most kMaxExactInput, as in every variable.
  Value storable(Type type, int depth);
  Value input(Type type);
  Value condition(int depth, bool is_uniform);
  // Below `count`, which is a power of two.
  Value small_number(unsigned count, bool is_uniform);
  Value index_into(Value variable);
  Value read(Value variable) { return b_.read(variable, index_into(variable)); }
  // Mostly the components of `chief`, in any order. Else those of any sources, constants and inputs.
  Value mixture(Type type, Value chief, const Values& sources);

 private:
  // For a float, `bound` limits its magnitude, and that of every part of any rearrangement.
  struct Term {
    Value value;
    double bound = kMaxExactInput;
  };

  enum class Kind : uint8_t { Arithmetic, Bounded, Conversion, Selection, Branch, Joined, AcrossSubgroup, Absorbed };

  Term any(Type type, int depth);
  Term within(Type type, int depth, double bound);
  Term leaf(Type type);
  Value constant(Type type);
  Value reshaped(Value value, unsigned width);
  Term float_arithmetic(Type type, int depth);
  Value integer_arithmetic(Type type, int depth);
  Term bounded(Type type, int depth);
  Term absorbed(Type type, int depth);
  Term conversion(Type type, int depth);
  Term selection(Type type, int depth);
  Term branch(Type type, int depth);
  Term joined(Type type, int depth);
  Term across_subgroup(Type type, int depth);
  Value comparison(Type type, int depth);
  Scalar any_scalar();

  Builder& b_;
  Random& random_;
  const Features& features_;
  const Place& place_;
  std::array<Scalar, 2> favourites_{};
  Swarm<Kind, 8> kinds_;
  unsigned variable_percent_;
  unsigned repeat_percent_;
  bool is_in_branch_ = false;
};

}  // namespace halfwave::check
