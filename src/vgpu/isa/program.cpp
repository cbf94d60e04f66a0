// SPDX-License-Identifier: MIT
#include "vgpu/isa/program.h"

#include <algorithm>

#include "vgpu/isa/decode/decode.h"
#include "vgpu/isa/operation.h"
#include "vgpu/isa/wave.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace halfwave::vgpu {
namespace {

// Takes a wave that runs off the decoded code to whatever lies there.
Instruction end_marker(u64 address) {
  Instruction marker;
  marker.name = "(end of code)";
  marker.address = address;
  marker.dwords = 0;
  marker.execute = [](Wave& wave, const Instruction& self) { wave.jump(self.address); };
  return marker;
}

}  // namespace

Program::Program(const Chip& chip, unsigned lanes, u64 address, std::span<const u32> memory) {
  size_t position = 0;
  u64 furthest_target = address;
  while (position < memory.size()) {
    const Instruction& last =
        instructions_.emplace_back(decode(chip, lanes, address + 4 * position, memory.subspan(position)));
    position += last.dwords;
    if (last.operation->has(kBranches)) furthest_target = std::max(furthest_target, last.branch_address());
    const bool stops = last.refusal || last.operation->has(kNeverFallsThrough);
    if (stops && furthest_target <= last.address) break;
  }
  words_.assign(memory.data(), memory.data() + std::min(position, memory.size()));
  hash_ = XXH64(words_.data(), 4 * words_.size(), 0);
  instructions_.push_back(end_marker(address + 4 * position));
  link_branches();
}

void Program::link_branches() {
  for (Instruction& branch : instructions_) {
    if (!branch.operation || !branch.operation->has(kBranches)) continue;
    const auto found =
        std::lower_bound(instructions_.begin(), instructions_.end(), branch.branch_address(),
                         [](const Instruction& instruction, u64 address) { return instruction.address < address; });
    if (found != instructions_.end() && found->address == branch.branch_address()) branch.target = &*found;
  }
}

}  // namespace halfwave::vgpu
