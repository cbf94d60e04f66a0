// SPDX-License-Identifier: MIT

// Rewrites a function as a plan says.

#pragma once

#include "compiler/nir/pack/plan.h"
#include "compiler/nir/pack/split.h"

namespace halfwave::pack {

void emit(const PassContext& context, const Plan& plan, Splits& splits);

}  // namespace halfwave::pack
