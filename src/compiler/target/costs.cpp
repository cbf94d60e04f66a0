// SPDX-License-Identifier: MIT

#include "compiler/target/costs.h"

#include <algorithm>

namespace halfwave {
namespace {

constexpr Cost kFullRate = 1024 + 1;
constexpr Cost kDoubleRate = 512 + 1;
// VOPD needs two independent neighbours whose register banks differ; most find one.
constexpr Cost kUsuallyPaired = 640 + 1;

}  // namespace

Costs::Costs(const Chip& chip, unsigned wave_size)
    : ordinary(kFullRate),
      simple_16bit(kFullRate),
      simple_f32(kFullRate),
      mix(kFullRate),
      dot2(kFullRate),
      quarter_rate(4 * 1024 + 1) {
  if (!chip.has_dual_issue()) return;
  if (wave_size == 64) {
    simple_16bit = simple_f32 = dot2 = kDoubleRate;
  } else {
    simple_f32 = kUsuallyPaired;
  }
}

unsigned vgprs_at_same_occupancy(const Chip& chip, unsigned wave_size, unsigned vgprs, unsigned workgroup_size,
                                 unsigned lds_bytes) {
  constexpr unsigned kLdsPerComputeUnit = 65536, kMaxVgprs = 256;
  const unsigned file = chip.vgprs * 64 / wave_size;
  const unsigned granule = file / (chip.level == GFX10 ? 128 : 64);
  const unsigned simds = chip.level >= GFX10 ? 2 : 4;

  unsigned waves = file / std::max((vgprs + granule - 1) / granule * granule, granule);
  if (lds_bytes > 0) {
    const unsigned waves_per_workgroup = (workgroup_size + wave_size - 1) / wave_size;
    waves = std::min(waves, (kLdsPerComputeUnit / lds_bytes * waves_per_workgroup + simds - 1) / simds);
  }
  return std::min(file / std::max(waves, 1u) / granule * granule, kMaxVgprs);
}

}  // namespace halfwave
