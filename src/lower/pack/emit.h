// SPDX-License-Identifier: MIT

// Rewrites a function as a plan says.

#pragma once

#include "lower/pack/plan.h"
#include "lower/pack/split.h"

namespace halfwave::pack {

void emit(const PassContext& context, const Plan& plan, Splits& splits);

}  // namespace halfwave::pack
