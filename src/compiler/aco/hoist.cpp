// SPDX-License-Identifier: MIT

// loop { x = a * s; ... }  =>  x = a * s; loop { ... }
//
// NIR hoists only from blocks that dominate a loop's exit, which leaves out the body of every `for`
// loop. Here the cost in registers is known, so invariant vector arithmetic moves out for as long as
// the shader keeps its waves. The same instructions compute the same values, on more lanes at most.

#include <algorithm>
#include <map>
#include <span>

#include "compiler/aco/blocks.h"
#include "compiler/aco/pass.h"
#include "compiler/target/tuning.h"

namespace halfwave::machine {
namespace {

using aco::aco_opcode;
using aco::Instruction;

constexpr std::size_t kMaxConeSize = 32;

bool reads_other_lanes(const Instruction& instr) {
  switch (instr.opcode) {
    case aco_opcode::v_writelane_b32:
    case aco_opcode::v_writelane_b32_e64:
    case aco_opcode::v_permlane16_b32:
    case aco_opcode::v_permlanex16_b32:
    case aco_opcode::v_permlane16_var_b32:
    case aco_opcode::v_permlanex16_var_b32:
    case aco_opcode::v_permlane64_b32: return true;
    default:
      return instr.isDPP() || instr.isVINTERP_INREG() ||
             aco::instr_info.classes[static_cast<int>(instr.opcode)] == aco::instr_class::wmma;
  }
}

// Whether the result depends on nothing but the operands, lane by lane.
bool is_movable(const Instruction& instr, const std::vector<std::uint16_t>& uses) {
  const bool is_copy = instr.opcode == aco_opcode::p_parallelcopy || instr.opcode == aco_opcode::p_extract;
  if (instr.definitions.empty() || !(instr.isVALU() ? !reads_other_lanes(instr) : is_copy || instr.isSOP2()))
    return false;

  const auto is_plain = [](const aco::Operand& operand) {
    return operand.isConstant() || (operand.isTemp() && !operand.isFixed() && !operand.regClass().is_linear_vgpr());
  };
  const aco::Definition& result = instr.definitions[0];
  // A lane mask that a vector instruction writes depends on which lanes are active.
  const bool writes_lanes = result.regClass().type() == aco::RegType::vgpr && !result.regClass().is_linear_vgpr();
  const auto is_unused = [&](const aco::Definition& flag) { return flag.isTemp() && uses[flag.tempId()] == 0; };
  return result.isTemp() && !result.isFixed() &&
         (writes_lanes || (!instr.isVALU() && result.regClass().type() == aco::RegType::sgpr)) &&
         std::ranges::all_of(instr.operands, is_plain) &&
         std::all_of(instr.definitions.begin() + 1, instr.definitions.end(), is_unused);
}

struct Invariant {
  aco::Block* block;
  std::size_t position;
  double cycles;
  // Its readers that stay in the loop.
  int readers;
  bool hoisted = false;

  const Instruction& instr() const { return *block->instructions[position]; }
};

class LoopHoister {
 public:
  LoopHoister(Context& context, std::span<aco::Block> body, aco::Block& preheader)
      : context_(context), body_(body), preheader_(preheader) {}

  void run(const std::vector<std::uint16_t>& uses, std::vector<unsigned>& block_of) {
    find_invariants(uses, block_of);
    const std::vector<unsigned> roots = roots_by_saving();
    if (roots.empty() || (!is_worth_counting_registers() && !context_.settings.eager)) return;

    spare_ = context_.spare_registers(preheader_);
    for (const aco::Block& block : body_) {
      const aco::RegisterDemand spare = context_.spare_registers(block);
      spare_ = {std::min(spare_.vgpr, spare.vgpr), std::min(spare_.sgpr, spare.sgpr)};
    }
    if (streams()) spare_.vgpr = std::max(spare_.vgpr - tuning::kVgprsForStreamedLoads, 0);
    spare_.vgpr /= tuning::kSpareVgprsPerHoistedOne;
    for (const unsigned root : roots) try_hoisting(cone(root));
    move(block_of);
  }

 private:
  // Counting them takes a twentieth of the time to compile a shader.
  bool is_worth_counting_registers() const {
    double saved = 0, all = 0;
    for (const auto& [id, invariant] : invariants_) saved += invariant.cycles;
    for (const aco::Block& block : body_) {
      if (is_fallback(block)) continue;
      const double runs = runs_per_entry(written_nesting(block), written_nesting(preheader_));
      for (const aco::aco_ptr<Instruction>& instr : block.instructions)
        all += instr->isVALU() ? runs * aco::get_cycle_info(*context_.program, *instr).issue_cycles : 0;
    }
    return saved * tuning::kSmallGain >= all;
  }

  // Whether it loads from memory, with no barrier to wait at.
  bool streams() const {
    bool loads = false, has_barrier = false;
    for (const aco::Block& block : body_) {
      for (const aco::aco_ptr<Instruction>& instr : block.instructions) {
        loads |= instr->isMUBUF() && !instr->definitions.empty();
        has_barrier |= instr->isBarrier() && instr->barrier().exec_scope == aco::scope_workgroup;
      }
    }
    return loads && !has_barrier;
  }

  void find_invariants(const std::vector<std::uint16_t>& uses, const std::vector<unsigned>& block_of) {
    const auto is_invariant = [&](const aco::Operand& operand) {
      return !operand.isTemp() || block_of[operand.tempId()] <= preheader_.index ||
             invariants_.contains(operand.tempId());
    };
    for (aco::Block& block : body_) {
      const double runs = runs_per_entry(written_nesting(block), written_nesting(preheader_));
      // A branch may never be taken.
      const bool runs_in_every_pass =
          runs >= runs_per_entry(written_nesting(body_[0]), written_nesting(preheader_)) && !is_fallback(block);
      if (block.loop_nest_depth != preheader_.loop_nest_depth + 1 || !(runs_in_every_pass || context_.settings.eager))
        continue;
      for (std::size_t i = 0; i < block.instructions.size(); i++) {
        const Instruction& instr = *block.instructions[i];
        if (!is_movable(instr, uses) || !std::ranges::all_of(instr.operands, is_invariant)) continue;
        const unsigned id = instr.definitions[0].tempId();
        const double cycles = instr.isVALU() ? runs * aco::get_cycle_info(*context_.program, instr).issue_cycles : 0;
        invariants_.emplace(id, Invariant{&block, i, cycles, uses[id]});
      }
    }
  }

  // An invariant and all in the loop that it is computed from.
  std::vector<unsigned> cone(unsigned root) const {
    std::vector<unsigned> members;
    if (!invariants_.at(root).hoisted) members.push_back(root);
    for (std::size_t i = 0; i < members.size(); i++) {
      for (const aco::Operand& operand : invariants_.at(members[i]).instr().operands) {
        const auto source = operand.isTemp() ? invariants_.find(operand.tempId()) : invariants_.end();
        if (source == invariants_.end() || source->second.hoisted || std::ranges::count(members, source->first))
          continue;
        if (members.size() == kMaxConeSize) return {};
        members.push_back(source->first);
      }
    }
    return members;
  }

  // The invariants that the rest of the loop reads, most valuable first.
  std::vector<unsigned> roots_by_saving() const {
    std::map<unsigned, int> invariant_readers;
    for (const auto& [id, invariant] : invariants_) {
      for (const aco::Operand& operand : invariant.instr().operands) {
        if (operand.isTemp()) invariant_readers[operand.tempId()]++;
      }
    }
    std::vector<std::pair<double, unsigned>> savings;
    for (const auto& [id, invariant] : invariants_) {
      if (invariant.cycles == 0 || invariant.readers == invariant_readers[id]) continue;
      double saving = 0;
      for (const unsigned member : cone(id)) saving += invariants_.at(member).cycles;
      savings.emplace_back(-saving, id);
    }
    std::ranges::sort(savings);
    std::vector<unsigned> roots;
    roots.reserve(savings.size());
    for (const auto& [saving, id] : savings) roots.push_back(id);
    return roots;
  }

  // A hoisted value holds a register for the whole loop, if something there still reads it.
  void set_hoisted(unsigned id, bool hoisted) {
    const auto account = [&](const Invariant& invariant, int sign) {
      if (!invariant.hoisted || invariant.readers == 0) return;
      const aco::Temp value = invariant.instr().definitions[0].getTemp();
      sign > 0 ? taken_ += value : taken_ -= value;
    };
    Invariant& moved = invariants_.at(id);
    assert(moved.hoisted != hoisted);
    account(moved, -1);
    moved.hoisted = hoisted;
    account(moved, 1);
    for (const aco::Operand& operand : moved.instr().operands) {
      const auto source = operand.isTemp() ? invariants_.find(operand.tempId()) : invariants_.end();
      if (source == invariants_.end()) continue;
      account(source->second, -1);
      source->second.readers += hoisted ? -1 : 1;
      assert(source->second.readers >= 0);
      account(source->second, 1);
    }
  }

  void try_hoisting(const std::vector<unsigned>& members) {
    for (const unsigned id : members) set_hoisted(id, true);
    const bool fits = taken_.vgpr <= spare_.vgpr && (taken_.sgpr == 0 || taken_.sgpr <= spare_.sgpr);
    if (fits || context_.settings.eager) return;
    for (const unsigned id : members) set_hoisted(id, false);
  }

  void move(std::vector<unsigned>& block_of) {
    std::vector<const Invariant*> moved;
    for (const auto& [id, invariant] : invariants_) {
      if (!invariant.hoisted) continue;
      moved.push_back(&invariant);
      block_of[id] = preheader_.index;
      if (invariant.cycles > 0) context_.made(Rule::Hoist, *invariant.block, invariant.position);
    }
    std::ranges::sort(moved, {}, [](const Invariant* x) { return std::pair(x->block->index, x->position); });

    auto& target = preheader_.instructions;
    auto end = std::ranges::find(target, aco_opcode::p_logical_end, [](const auto& instr) { return instr->opcode; });
    assert(end != target.end());
    for (const Invariant* invariant : moved)
      end = target.insert(end, std::move(invariant->block->instructions[invariant->position])) + 1;
    context_.take(preheader_, taken_);
    for (aco::Block& block : body_) {
      std::erase(block.instructions, nullptr);
      context_.take(block, taken_);
    }
  }

  Context& context_;
  std::span<aco::Block> body_;
  aco::Block& preheader_;
  // By temporary.
  std::map<unsigned, Invariant> invariants_;
  aco::RegisterDemand spare_;
  aco::RegisterDemand taken_;
};

}  // namespace

void hoist_invariants(Context& context) {
  std::vector<aco::Block>& blocks = context.program->blocks;
  const auto is_header = [](const aco::Block& block) {
    return (block.kind & aco::block_kind_loop_header) && block.linear_preds.size() > 1;
  };
  // A call keeps few registers.
  if (context.program->has_call || std::ranges::none_of(blocks, is_header)) return;

  const std::vector<std::uint16_t> uses = aco::dead_code_analysis(context.program);
  std::vector<unsigned> block_of(uses.size());
  for (const aco::Block& block : blocks) {
    for (const aco::aco_ptr<Instruction>& instr : block.instructions) {
      for (const aco::Definition& definition : instr->definitions) block_of[definition.tempId()] = block.index;
    }
  }
  // An inner loop starts later than its outer one, and goes first.
  for (std::size_t header = blocks.size(); header-- > 1;) {
    if (!is_header(blocks[header]) || blocks[header].logical_preds.empty()) continue;
    assert(blocks[header - 1].kind & aco::block_kind_loop_preheader);
    std::size_t end = header;
    while (end < blocks.size() && blocks[end].loop_nest_depth >= blocks[header].loop_nest_depth) end++;
    LoopHoister(context, std::span(blocks).subspan(header, end - header), blocks[header - 1]).run(uses, block_of);
  }
}

}  // namespace halfwave::machine
