// SPDX-License-Identifier: MIT

// Rewrites a function as a plan says.

#pragma once

#include "lower/pack/plan.h"

namespace halfwave::pack {

void emit(const PassContext& context, const Plan& plan);

}  // namespace halfwave::pack
