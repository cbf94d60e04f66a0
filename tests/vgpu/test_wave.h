// SPDX-License-Identifier: MIT
#pragma once

#include <string>

#include "assembler.h"
#include "vgpu/isa/float/format.h"
#include "vgpu/isa/program.h"
#include "vgpu/isa/wave.h"

namespace halfwave::vgpu::test {

// One wave with zeroed registers, some LDS, and a page of memory between two unmapped ones.
class TestWave : public Wave {
 public:
  static constexpr u64 kCodeAddress = 0x1000;
  static constexpr u64 kMemoryAddress = 0x2'0000'0000;
  static constexpr u32 kMemoryBytes = 4096;
  static constexpr u32 kLdsBytes = 1024;

  // As RADV sets it: f32 denormals are flushed, and others kept.
  static constexpr u32 kUsualMode = 0xc0 | kModeDx10Clamp;

  explicit TestWave(std::string_view chip_name, unsigned wave_lanes = 64);

  Program compile(std::string_view source) const;
  void execute(const Program& program);
  void execute(std::string_view source) { execute(compile(source)); }

  // Empty if there is no fault.
  std::string fault_of(std::string_view source);

  template <typename Function>
  void fill(unsigned vgpr, Function value_of_lane) {
    for (u32 lane = 0; lane < kMaxLanes; ++lane) vgprs[vgpr][lane] = value_of_lane(lane);
  }

  std::vector<u32> dwords = std::vector<u32>(kMemoryBytes / 4);
  std::vector<u32> lds_dwords = std::vector<u32>(kLdsBytes / 4);

 private:
  const Chip& chip_;
  MemoryMap map_;
};

// A mapping of memory that the caller owns.
Region region_over(u64 address, std::vector<u32>& dwords, bool writable = true);

}  // namespace halfwave::vgpu::test
