// SPDX-License-Identifier: MIT
#include "lowering.h"

#include "aco_builder.h"
#include "compiler/options.h"

namespace halfwave::copies {
namespace {

constexpr unsigned kFirstVgpr = 256;

aco::PhysReg place(unsigned first_register, unsigned byte) { return aco::PhysReg(first_register).advance(byte); }

aco::Operand source_of(const Copy& copy, amd_gfx_level level) {
  if (copy.source == Copy::Source::Constant) return aco::Operand::get_const(level, copy.from, copy.bytes);
  const bool is_vector = copy.source == Copy::Source::Vgprs;
  return aco::Operand(place(is_vector ? kFirstVgpr : 0, copy.from),
                      aco::RegClass::get(is_vector ? aco::RegType::vgpr : aco::RegType::sgpr, copy.bytes));
}

}  // namespace

std::vector<uint32_t> lower(const std::vector<Copy>& copies, const Conditions& conditions) {
  const Chip& chip = conditions.chip;
  const halfwave_options repairs{{}, chip};
  aco_compiler_options options{};
  options.halfwave = conditions.is_repaired ? &repairs : nullptr;
  options.compiler_info = &chip.info;
  options.family = chip.family;
  options.gfx_level = chip.level;
  aco_shader_info info{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  info.wave_size = 64;
  ac_shader_config config{};

  aco::Program program;
  aco::init_program(&program, aco::compute_cs, &info, &options, &config);
  program.workgroup_size = 64;
  if (conditions.flushes_f16) program.next_fp_mode.denorm16_64 = aco::fp_denorm_flush;
  aco::Builder bld(&program, program.create_and_insert_block());

  aco::Instruction* parallel =
      aco::create_instruction(aco::aco_opcode::p_parallelcopy, aco::Format::PSEUDO, copies.size(), copies.size());
  for (size_t n = 0; n < copies.size(); n++) {
    const aco::RegClass size = aco::RegClass::get(aco::RegType::vgpr, copies[n].bytes);
    parallel->definitions[n] = aco::Definition(place(kFirstVgpr, copies[n].to), size);
    parallel->operands[n] = source_of(copies[n], chip.level);
  }
  bld.insert(parallel);
  bld.sopp(aco::aco_opcode::s_endpgm);

  aco::lower_to_hw_instr(&program);
  std::vector<uint32_t> code;
  aco::emit_program(&program, code);
  return code;
}

}  // namespace halfwave::copies
