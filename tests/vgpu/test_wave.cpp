// SPDX-License-Identifier: MIT
#include "test_wave.h"

#include "vgpu/isa/fault.h"

namespace halfwave::vgpu::test {

Region region_over(u64 address, std::vector<u32>& dwords, bool writable) {
  return {address, 4 * dwords.size(), {reinterpret_cast<std::byte*>(dwords.data()), [](std::byte*) {}}, writable};
}

TestWave::TestWave(std::string_view chip_name, unsigned wave_lanes)
    : chip_(chip_named(chip_name)), map_({region_over(kMemoryAddress, dwords)}) {
  gfx = chip_.gfx;
  lanes = wave_lanes;
  all_lanes = low_mask(lanes);
  vgprs.resize(kVectorCount);
  private_vgprs = kVectorCount;
  mode = kUsualMode;
  memory = &map_;
  lds = std::as_writable_bytes(std::span(lds_dwords));
  set_pair(kExec, all_lanes);
}

Program TestWave::compile(std::string_view source) const {
  return {chip_, lanes, kCodeAddress, assemble(chip_, lanes, fmt::format("{}; s_endpgm", source))};
}

void TestWave::execute(const Program& program) {
  constexpr u64 kLimit = 100'000;
  Counts counts{};
  loads = {};
  next = program.entry();
  status = Status::Running;
  run(*this, kLimit, counts);
  if (status != Status::Ended) throw std::logic_error("the program did not reach its end");
}

std::string TestWave::fault_of(std::string_view source) {
  try {
    execute(source);
    return "";
  } catch (const Fault& fault) {
    return fault.what();
  }
}

}  // namespace halfwave::vgpu::test
