// SPDX-License-Identifier: MIT
#include "vgpu/isa/decode/rules.h"

#include <optional>
#include <set>

#include "vgpu/isa/operation.h"

namespace halfwave::vgpu {
namespace {

const char* why_too_many_scalars(const Instruction& instruction, Gfx gfx, bool has_literal) {
  std::set<unsigned> scalars;
  for (const Instruction* half : {&instruction, static_cast<const Instruction*>(instruction.second.get())}) {
    if (!half) continue;
    for (const Operand& source : half->src) {
      if (source.kind == Operand::Kind::Scalar) scalars.insert(source.index);
    }
  }
  // M0 picks a lane without using the bus.
  if (instruction.name.starts_with("v_writelane") && instruction.src[1].index == kM0) scalars.erase(kM0);
  const bool shifts_64_bits =
      instruction.name.find("rev_b64") != std::string_view::npos || instruction.name == "v_ashrrev_i64";
  const unsigned limit = gfx >= Gfx::V10 && !shifts_64_bits ? 2 : 1;
  return scalars.size() + has_literal > limit ? "the instruction reads more scalars than the constant bus carries"
                                              : nullptr;
}

std::optional<unsigned> vgpr_at(const Instruction& half, unsigned port) {
  const Operand& source = half.src[port];
  return source.kind == Operand::Kind::Vector ? std::optional<unsigned>(source.index) : std::nullopt;
}

bool is_dot(const Instruction& half) { return half.name.starts_with("v_dual_dot2"); }

const char* why_not_a_pair(const Instruction& x, const Instruction& y, Gfx gfx, unsigned lanes) {
  constexpr std::array<unsigned, 3> kBanks = {4, 4, 2};
  if (lanes != 32) return "dual issue needs wave32";

  const bool gfx12 = gfx >= Gfx::V12;
  // GFX12 reads a register once for both halves, and gives the second of two moves a port of its own.
  const bool shares_reads = gfx12 && is_dot(x) == is_dot(y);
  const bool are_moves = gfx12 && x.name == "v_dual_mov_b32" && y.name == x.name;
  for (unsigned port = 0; port < kBanks.size() && !are_moves; ++port) {
    const std::optional<unsigned> first = vgpr_at(x, port), second = vgpr_at(y, port);
    if (!first || !second || (shares_reads && port < 2 && first == second)) continue;
    if (*first % kBanks[port] == *second % kBanks[port]) return "the two halves of a dual issue read one bank of VGPRs";
  }
  for (unsigned port = 0; port < kBanks.size() && gfx12; ++port) {
    if (vgpr_at(y, port) == x.dst.index) return "the first half of a dual issue overwrites a source of the second";
  }
  return nullptr;
}

}  // namespace

const char* why_illegal(const Instruction& instruction, Gfx gfx, unsigned lanes, bool has_literal) {
  if (instruction.category != Category::Valu) return nullptr;
  const char* reason = why_too_many_scalars(instruction, gfx, has_literal);
  return !reason && instruction.second ? why_not_a_pair(instruction, *instruction.second, gfx, lanes) : reason;
}

}  // namespace halfwave::vgpu
