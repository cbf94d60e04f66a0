// SPDX-License-Identifier: MIT

// What every NIR pass receives.

#pragma once

#include "compiler/hooks/remarks.h"
#include "compiler/options.h"
#include "compiler/target/costs.h"
#include "nir.h"
#include "nir_builder.h"

namespace halfwave {

struct PassContext {
  const Settings& settings;
  const Chip& chip;
  unsigned wave_size;
  Costs costs;
  nir_shader* nir;
  nir_function_impl* impl;

  void made(Rule rule, const nir_instr* instr) const;
  void missed(Rule rule, const nir_instr* instr, const Refusal& refusal) const;

  // Whether ACO computes this value on the scalar unit, which the vector unit does not wait for.
  // Needs divergence information.
  bool runs_on_scalar_unit(const nir_def* def, bool is_float) const {
    return !def->divergent && (!is_float || (chip.has_scalar_float() && def->bit_size <= 32));
  }
};

// A pass returns whether it changed anything. It leaves the control flow alone.
using PassFunction = bool (*)(const PassContext&);

// How often a block runs, in 16ths of the times that the shader does, by ACO's guesses.
Cost block_weight(const nir_block* block);

}  // namespace halfwave
