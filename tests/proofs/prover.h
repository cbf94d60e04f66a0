// SPDX-License-Identifier: MIT

// Runs the compiler's own NIR passes on a small function, and asks Z3 whether they changed its meaning.

#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <set>
#include <span>

#include "compiler/options.h"
#include "nir_builder.h"
#include "semantics.h"

namespace halfwave::proofs {

// Writes a function. Two programs that ask for their inputs in the same order get the same inputs.
class Program {
 public:
  explicit Program(nir_builder builder) : builder_(builder) {}

  // NOLINTNEXTLINE(google-explicit-constructor): stands in for the builder in NIR's functions.
  operator nir_builder*() { return &builder_; }

  nir_def* input(unsigned bits, unsigned components = 1);
  nir_def* uniform_input(unsigned bits);
  void output(nir_def* value);
  // The address is an output.
  void access(nir_def* address);
  nir_def* lane(nir_def* vector, unsigned component) { return nir_channel(&builder_, vector, component); }

  // Runs `step` on the carried values, and returns them as they are after the loop.
  using Values = std::vector<nir_def*>;
  Values loop(const Values& initial, const std::function<Values(const Values&)>& step);

 private:
  nir_builder builder_;
  unsigned inputs_ = 0;
};

using Source = std::function<void(Program&)>;

struct Conditions {
  std::string_view chip = "navi21";
  Mode mode = Mode::Safe;
  // Of every float operation, and of the shader.
  unsigned fp_math_ctrl = nir_fp_fast_math;
  unsigned float_modes = 0;
  Semantics semantics;
  // In mode fast too, nothing is assumed of a clamp's bounds.
  bool bounds_may_be_reversed = false;
};

// Each of these lowers the source in every wave size of the chip, by its costs and with every legal rewrite.

// The passes keep the source's meaning. By their costs, they must apply each of `rules` to it.
testing::AssertionResult is_proven(const std::set<Rule>& rules, const Conditions& conditions, const Source& source);

// The same for the first `count` seeds whose sources the passes change.
testing::AssertionResult are_proven(unsigned count, const Conditions& conditions,
                                    const std::function<Source(unsigned seed)>& source_of);

// The passes do not apply `rule`, and it is as well: `unguarded`, what it would give, has another meaning.
testing::AssertionResult needs_its_guard(Rule rule, const Conditions& conditions, const Source& source,
                                         const Source& unguarded);

// The second source has another meaning than the first.
testing::AssertionResult differ(const Conditions& conditions, const Source& first, const Source& second);

}  // namespace halfwave::proofs
