// SPDX-License-Identifier: MIT
// Vector instructions that know their lane, read other lanes, or write a source.
#include "vgpu/isa/execute/catalogue.h"
#include "vgpu/isa/execute/vector_alu.h"
#include "vgpu/isa/fault.h"

namespace halfwave::vgpu {
namespace {

unsigned selected_lane(const Wave& wave, const Instruction& instruction) {
  if (instruction.src[1].kind == Operand::Kind::Vector) throw Fault("a lane number cannot be a VGPR");
  return wave.read(instruction.src[1]) % wave.lanes;
}

void read_lane(Wave& wave, const Instruction& instruction) {
  wave.write(instruction.dst, wave.read_lane(instruction.src[0], selected_lane(wave, instruction)));
}

void read_first_lane(Wave& wave, const Instruction& instruction) {
  wave.write(instruction.dst, wave.read_lane(instruction.src[0], wave.exec() == 0 ? 0 : std::countr_zero(wave.exec())));
}

void write_lane(Wave& wave, const Instruction& instruction) {
  const unsigned lane = selected_lane(wave, instruction);
  wave.vgprs[instruction.dst.index][lane] = wave.read_lane(instruction.src[0], lane);
}

// The parameter is the first lane that the mask stands for.
void count_lower_lanes(const LaneJob& job) {
  for (const unsigned lane : SetBits(job.active)) {
    const u32 lower = low_mask(lane) >> job.env.parameter;
    job.result->value[0][lane] = std::popcount((*job.sources[0])[lane] & lower) + (*job.sources[1])[lane];
  }
}

Row source_row(const Wave& wave, const Operand& source) {
  if (source.kind != Operand::Kind::Vector) throw Fault("the source must be a VGPR");
  return wave.vgprs[source.index];
}

// Each lane picks one of 16, in its own row or (parameter 16) the neighbouring one. op_sel holds DPP's two flags.
void permute_in_rows(Wave& wave, const Instruction& instruction) {
  const Row from = source_row(wave, instruction.src[0]);
  const u64 readable = bit(instruction.variant, 0) ? wave.all_lanes : wave.exec();
  const bool bound_control = bit(instruction.variant, 1);
  for (const unsigned lane : SetBits(wave.exec())) {
    const u32 first = wave.read_lane(instruction.src[1], lane);
    const u64 selector = instruction.src[2] ? join(first, wave.read(instruction.src[2])) >> 4 * (lane % 16) : first;
    const unsigned source = ((lane & ~15) ^ instruction.operation->parameter) | (selector & 15);
    const bool valid = bit(readable, source);
    if (valid || bound_control) wave.vgprs[instruction.dst.index][lane] = valid ? from[source] : 0;
  }
}

void swap_wave_halves(Wave& wave, const Instruction& instruction) {
  if (wave.lanes == 32) return;
  const Row from = source_row(wave, instruction.src[0]);
  for (const unsigned lane : SetBits(wave.exec())) wave.vgprs[instruction.dst.index][lane] = from[lane ^ 32];
}

void swap_registers(Wave& wave, const Instruction& instruction) {
  const Operand& a = instruction.dst;
  const Operand& b = instruction.src[0];
  const Row b_before = source_row(wave, b);
  const u32 mask = low_mask(width_of(a.type));
  for (const unsigned lane : SetBits(wave.exec())) {
    u32& first = wave.vgprs[a.index][lane];
    const u32 difference = ((first >> a.select.offset) ^ (b_before[lane] >> b.select.offset)) & mask;
    first ^= difference << a.select.offset;
    wave.vgprs[b.index][lane] ^= difference << b.select.offset;
  }
}

}  // namespace

void add_cross_lane_operations(Catalogue& catalogue) {
  constexpr Type kDword = Type::Int32;
  catalogue.add("v_nop", {[](Wave&, const Instruction&) {}});
  catalogue.add("v_readlane_b32", {read_lane, kDword, {kDword, kDword}, kScalarResult});
  catalogue.add("v_readfirstlane_b32", {read_first_lane, kDword, {kDword}, kScalarResult});
  catalogue.add("v_writelane_b32", {write_lane, kDword, {kDword, kDword}});
  catalogue.add("v_mbcnt_lo_u32_b32", {vector_handlers().plain, kDword, {kDword, kDword}, 0, 0, count_lower_lanes});
  catalogue.add("v_mbcnt_hi_u32_b32", catalogue["v_mbcnt_lo_u32_b32"].with_parameter(32));
  catalogue.add("v_permlane16_b32", {permute_in_rows, kDword, {kDword, kDword, kDword}, kOpSelIsVariant});
  catalogue.add("v_permlane16_var_b32", {permute_in_rows, kDword, {kDword, kDword}, kOpSelIsVariant});
  catalogue.add("v_permlanex16_b32", catalogue["v_permlane16_b32"].with_parameter(16));
  catalogue.add("v_permlanex16_var_b32", catalogue["v_permlane16_var_b32"].with_parameter(16));
  catalogue.add("v_permlane64_b32", {swap_wave_halves, kDword, {kDword}});
  catalogue.add("v_swap_b32", {swap_registers, kDword, {kDword}});
  catalogue.add("v_swap_b16", {swap_registers, Type::Int16, {Type::Int16}});
}

}  // namespace halfwave::vgpu
