// SPDX-License-Identifier: MIT

// How often a block runs. Source: the guesses behind Inverse Throughput, in aco_statistics.cpp.

#pragma once

#include "compiler/target/costs.h"

struct nir_block;
struct nir_cf_node;
struct nir_if;
struct nir_loop;

namespace halfwave {

// The control flow around a block.
struct Nesting {
  int loops = 0;
  int uniform_branches = 0;
  int divergent_branches = 0;
};

// For each time that `outer` runs.
double runs_per_entry(const Nesting& inner, const Nesting& outer);

// A guard is a uniform branch whose `else`, the fallback, hardly ever runs.
void mark_as_guard(nir_if* branch);
bool is_guard(nir_cf_node* node);
// Needs block indices.
bool is_fallback(const nir_block* block);

// A rotated loop lies in a branch, which is taken as often as the loop ran at all before.
void mark_as_rotated(nir_loop* loop);
// The guards around a block, and the branches around rotated loops. Needs divergence information.
Nesting added_branches(const nir_block* block);

// In 16ths of the times that the shader runs. Needs divergence information.
Cost block_weight(const nir_block* block);

}  // namespace halfwave
