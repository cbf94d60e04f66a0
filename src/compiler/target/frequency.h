// SPDX-License-Identifier: MIT

// How often a block runs. Source: the guesses behind Inverse Throughput, in aco_statistics.cpp.

#pragma once

#include "compiler/target/costs.h"

struct nir_block;

namespace halfwave {

// The control flow around a block.
struct Nesting {
  int loops = 0;
  int uniform_branches = 0;
  int divergent_branches = 0;
};

// For each time that `outer` runs.
double runs_per_entry(const Nesting& inner, const Nesting& outer);

// In 16ths of the times that the shader runs. Needs divergence information.
Cost block_weight(const nir_block* block);

}  // namespace halfwave
