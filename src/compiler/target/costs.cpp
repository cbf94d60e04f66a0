// SPDX-License-Identifier: MIT

#include "compiler/target/costs.h"

#include <algorithm>
#include <bit>

namespace halfwave {
namespace {

constexpr Cost kFullRate = 1024 + 1;
constexpr Cost kDoubleRate = 512 + 1;
// ACO has dot2 at the double rate, but it reads three VGPRs, and nobody has measured it.
constexpr Cost kPerhapsDoubleRate = 768 + 1;
// VOPD needs two independent neighbours whose register banks differ; most find one.
constexpr Cost kUsuallyPaired = 640 + 1;

}  // namespace

Costs::Costs(const Chip& chip, unsigned wave_size)
    : ordinary(kFullRate),
      simple_16bit(kFullRate),
      simple_f32(kFullRate),
      fma_16bit(kFullRate),
      fma_f32(kFullRate),
      mix(kFullRate),
      dot2(kFullRate),
      quarter_rate(4 * 1024 + 1) {
  if (!chip.has_dual_issue()) return;
  if (wave_size == 64) {
    simple_16bit = simple_f32 = kDoubleRate;
    dot2 = kPerhapsDoubleRate;
  } else {
    simple_f32 = fma_f32 = kUsuallyPaired;
  }
}

// A negation joins the sum that reads it. Otherwise shifts and additions may do, one for each set bit.
Cost Costs::multiplication_by(std::uint32_t factor, std::uint32_t other) const {
  if (ignores_top_byte(factor)) other = 0;
  if (std::has_single_bit(-factor)) factor = -factor;
  return std::min(multiplication(factor, other), (std::popcount(factor) - static_cast<int>(factor & 1)) * ordinary);
}

}  // namespace halfwave
