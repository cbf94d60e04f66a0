// SPDX-License-Identifier: MIT

// What the passes over ACO's IR share. They run after ACO's optimizer, before registers are allocated.

#pragma once

#include <optional>
#include <vector>

#include "aco_ir.h"
#include "compiler/options.h"
#include "compiler/target/costs.h"

namespace halfwave::machine {

class Context {
 public:
  explicit Context(aco::Program* shader)
      : program(shader),
        settings(shader->halfwave->settings),
        chip(shader->halfwave->chip),
        costs(chip, shader->wave_size) {}

  aco::Program* const program;
  const Settings& settings;
  const Chip& chip;
  const Costs costs;

  // For the instruction at `position` of a block.
  void made(Rule rule, const aco::Block& block, std::size_t position) const;

  // How many more registers a block can use without costing the shader a wave or a spill. The first
  // call measures the shader, so each later change must be reported to take().
  aco::RegisterDemand spare_registers(const aco::Block& block);
  void take(const aco::Block& block, aco::RegisterDemand registers);

 private:
  std::vector<aco::RegisterDemand> spare_;
};

// By temporary, the instruction that defines it.
std::vector<aco::Instruction*> find_definitions(const aco::Program* program);

void cheapen_copies(Context& context);
void find_accumulators(Context& context);
void share_conversions(Context& context);
void hoist_invariants(Context& context);

}  // namespace halfwave::machine
