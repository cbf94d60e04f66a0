// SPDX-License-Identifier: MIT

#include "compiler/nir/operands.h"

#include <algorithm>
#include <cmath>

namespace halfwave {

bool is_inline_constant(Lane lane, bool is_float) {
  if (!lane.is_constant()) return false;
  if (!is_float) return lane.as_int() >= -16 && lane.as_int() <= 64;
  const double magnitude = std::abs(lane.as_float());
  return magnitude == 0 || magnitude == 0.5 || magnitude == 1 || magnitude == 2 || magnitude == 4;
}

unsigned excess_scalar_sources(const PassContext& context, std::span<const SignedLane> operands, bool is_float) {
  const auto is_scalar_source = [&](const SignedLane& operand) {
    const Lane lane = operand.lane;
    const bool is_float_result = lane.alu() && is_float && !is_move(lane.instr());
    return context.runs_on_scalar_unit(lane.def, is_float_result) && !is_inline_constant(lane, is_float);
  };
  const auto count = static_cast<unsigned>(std::ranges::count_if(operands, is_scalar_source));
  return count - std::min(count, context.chip.max_scalar_sources());
}

}  // namespace halfwave
