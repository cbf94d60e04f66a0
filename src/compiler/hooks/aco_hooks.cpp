// SPDX-License-Identifier: MIT

// The hook that ACO calls between its own passes. Selection, the hints and the repairs define theirs themselves.

#include "halfwave/aco_hooks.h"

#include "aco_ir.h"
#include "compiler/aco/pipeline.h"

void halfwave::after_optimizer(aco::Program* program) {
  if (program->halfwave) machine::run_passes(program);
}
