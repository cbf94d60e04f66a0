// SPDX-License-Identifier: MIT

// What every NIR pass receives.

#pragma once

#include "compiler/options.h"
#include "compiler/target/costs.h"
#include "compiler/target/frequency.h"
#include "nir.h"
#include "nir_builder.h"

namespace halfwave {

SourceLine source_line(const nir_instr* instr);

struct PassContext {
  const Settings& settings;
  const Chip& chip;
  unsigned wave_size;
  Costs costs;
  nir_shader* nir;
  nir_function_impl* impl;

  bool explains() const { return settings.remarks != nullptr; }
  void made(Rule rule, const nir_instr* instr) const;
  void missed(Rule rule, const nir_instr* instr, const Refusal& refusal) const;

  // Whether ACO computes this value on the scalar unit, which the vector unit does not wait for.
  // Needs divergence information.
  bool runs_on_scalar_unit(const nir_def* def, bool is_float) const {
    return !def->divergent && (!is_float || (chip.has_scalar_float() && def->bit_size <= 32));
  }
};

// A pass returns whether it changed anything. One that changes the control flow invalidates the metadata itself.
using PassFunction = bool (*)(const PassContext&);

}  // namespace halfwave
