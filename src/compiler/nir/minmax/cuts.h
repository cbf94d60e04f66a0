// SPDX-License-Identifier: MIT

// The ways to compute each node of a network from at most three values further up.

#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "compiler/nir/minmax/legality.h"
#include "compiler/nir/minmax/network.h"
#include "compiler/nir_pass.h"

namespace halfwave::minmax {

struct Implementation {
  // Empty for the operation as the shader wrote it.
  std::optional<Form> form;
  std::array<SignedLane, 3> operand_storage;
  unsigned operand_count = 0;
  // Those of every operation that it replaces.
  unsigned fp_math_ctrl = 0;
  Rule rule = Rule::ShorterNetwork;

  std::span<const SignedLane> operands() const { return {operand_storage.data(), operand_count}; }
};

// Where the bounds of a MinThenMed3 or MaxThenMed3 are put in order: outside a loop, if both come from there.
nir_block* ordering_block(const Node& node, const Implementation& implementation);

struct Alternatives {
  // The operation as written comes first.
  std::vector<Implementation> implementations;
  // A rewrite that would have fitted, for --explain.
  std::optional<std::pair<Rule, Refusal>> near_miss;
};

// One entry for each of the network's nodes.
std::vector<Alternatives> find_alternatives(const PassContext& context, const Network& network);

}  // namespace halfwave::minmax
