// SPDX-License-Identifier: MIT
#include "vgpu/isa/execute/dpp.h"

#include "vgpu/isa/fault.h"

namespace halfwave::vgpu {
namespace {

constexpr int kNoLane = -1;

// The shifts and broadcasts across rows, which GFX10 dropped.
int wave_source(u32 control, int lane) {
  switch (control) {
    case 0x130: return lane == 63 ? kNoLane : lane + 1;
    case 0x134: return (lane + 1) % 64;
    case 0x138: return lane - 1;
    case 0x13c: return (lane + 63) % 64;
    case 0x142: return (lane & ~15) - 1;
    case 0x143: return lane < 32 ? kNoLane : 31;
    default: throw Fault("invalid DPP control {:#x}", control);
  }
}

int row_source(Gfx gfx, u32 control, int lane) {
  if (control < 0x100) return (lane & ~3) | ((control >> 2 * (lane & 3)) & 3);
  const int row = lane & ~15;
  const int place = lane & 15;
  const int amount = control & 15;
  const u32 kind = control >> 4;
  if (kind == 0x10) return place + amount < 16 ? lane + amount : kNoLane;
  if (kind == 0x11) return place >= amount ? lane - amount : kNoLane;
  if (kind == 0x12) return row | ((place - amount) & 15);
  if (control == 0x140) return lane ^ 15;
  if (control == 0x141) return lane ^ 7;
  if (gfx < Gfx::V10) return wave_source(control, lane);
  if (kind == 0x15) return row | amount;
  if (kind == 0x16) return lane ^ amount;
  throw Fault("invalid DPP control {:#x}", control);
}

}  // namespace

u64 permute_lanes(const Wave& wave, const Dpp& dpp, const Row& from, Row& to) {
  const bool eight = dpp.kind == Dpp::Kind::Eight;
  const u64 readable = dpp.fetch_inactive ? wave.all_lanes : wave.exec();
  u64 written = 0;
  to.fill(0);
  for (const unsigned lane : SetBits(wave.exec())) {
    if (!bit(dpp.row_mask, lane / 16) || !bit(dpp.bank_mask, lane / 4 % 4)) continue;
    const int source =
        eight ? (lane & ~7) | ((dpp.control >> 3 * (lane & 7)) & 7) : row_source(wave.gfx, dpp.control, lane);
    const bool valid = source != kNoLane && bit(readable, source);
    if (valid) to[lane] = from[source];
    if (valid || eight || dpp.bound_control) written |= u64{1} << lane;
  }
  return written;
}

}  // namespace halfwave::vgpu
