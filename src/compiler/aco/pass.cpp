// SPDX-License-Identifier: MIT

#include "compiler/aco/pass.h"

#include "compiler/target/tuning.h"

namespace halfwave::machine {
namespace {

constexpr aco::RegisterDemand kMargin(tuning::kMarginVgprs, tuning::kMarginSgprs);

}  // namespace

void Context::made(Rule rule, const aco::Block& block, std::size_t position) const {
  SourceLine line;
  while (settings.remarks && line.number == 0 && position-- > 0) {
    const aco::Instruction& instr = *block.instructions[position];
    if (instr.opcode != aco::aco_opcode::p_debug_info) continue;
    const ac_shader_debug_info& info = program->debug_info[instr.operands[0].constantValue()];
    if (info.type == ac_shader_debug_info_src_loc)
      line = {info.src_loc.file ? info.src_loc.file : "", info.src_loc.line};
  }
  settings.made(rule, line);
}

aco::RegisterDemand Context::spare_registers(const aco::Block& block) {
  if (spare_.empty()) {
    aco::live_var_analysis(program);
    // No waves at all means that the shader spills.
    const aco::RegisterDemand limit =
        aco::get_addr_regs_from_waves(program, std::max(program->num_waves, program->min_waves));
    for (const aco::Block& each : program->blocks) spare_.push_back(limit - each.register_demand - kMargin);
  }
  return spare_[block.index];
}

void Context::take(const aco::Block& block, aco::RegisterDemand registers) {
  assert(block.index < spare_.size() && "spare_registers() comes first");
  spare_[block.index] -= registers;
}

std::vector<aco::Instruction*> find_definitions(const aco::Program* program) {
  std::vector<aco::Instruction*> definitions(program->temp_rc.size());
  for (const aco::Block& block : program->blocks) {
    for (const aco::aco_ptr<aco::Instruction>& instr : block.instructions) {
      for (const aco::Definition& definition : instr->definitions) definitions[definition.tempId()] = instr.get();
    }
  }
  definitions[0] = nullptr;
  return definitions;
}

}  // namespace halfwave::machine
