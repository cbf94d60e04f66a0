// SPDX-License-Identifier: MIT

// Recognises float(integer) + bias, the usual form of a dequantised value.

#pragma once

#include <cmath>

#include "compiler/analysis/lanes.h"

namespace halfwave {

struct Conversion {
  static constexpr int kMaxBias = 1024;

  Lane integer;
  bool is_signed = false;
  int bias = 0;
  // The conversion itself, which the addition of the bias follows.
  Lane converted;

  static std::optional<Conversion> of(Lane lane, const LaneMap<unsigned>& reads) {
    if (lane.op() != nir_op_fadd && lane.op() != nir_op_fsub) return without_bias(lane);
    const bool constant_first = lane.op() == nir_op_fadd && lane.source(0).is_constant();
    const Lane value = lane.source(constant_first), constant = lane.source(!constant_first);
    if (!constant.is_constant() || reads.at(value) != 1) return std::nullopt;

    const double bias = lane.op() == nir_op_fsub ? -constant.as_float() : constant.as_float();
    std::optional<Conversion> conversion = without_bias(value);
    if (!conversion || bias != std::trunc(bias) || std::abs(bias) > kMaxBias) return std::nullopt;
    conversion->bias = static_cast<int>(bias);
    return conversion;
  }

 private:
  static std::optional<Conversion> without_bias(Lane lane) {
    const bool is_signed = lane.op() == nir_op_i2f16 || lane.op() == nir_op_i2f32;
    if (!is_signed && lane.op() != nir_op_u2f16 && lane.op() != nir_op_u2f32) return std::nullopt;
    return Conversion{lane.source(0), is_signed, 0, lane};
  }
};

}  // namespace halfwave
