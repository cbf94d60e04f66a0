// SPDX-License-Identifier: MIT

// p_create_vector(a.hi, b.lo)           =>  v_pack_b32_f16(a.hi, b.lo)
// p_create_vector(low byte of op, ...)  =>  op with dst_sel writing that byte
//
// Left to itself, the allocator builds a register from halves by moving them, and swaps two with three
// xors before GFX11. Both forms keep every bit, provided that f16 denormals are kept: v_pack flushes
// them otherwise.

#include <algorithm>

#include "aco_builder.h"
#include "compiler/aco/pass.h"

namespace halfwave::machine {
namespace {

using aco::aco_opcode;
using aco::Instruction;
using aco::Operand;

// A byte offset in a larger value.
struct Place {
  unsigned vector;
  unsigned offset;
};

class Copier {
 public:
  explicit Copier(Context& context)
      : context_(context),
        definitions_(find_definitions(context.program)),
        uses_(aco::dead_code_analysis(context.program)) {}

  void visit(aco::Block& block) {
    std::vector<aco::aco_ptr<Instruction>> result;
    result.reserve(block.instructions.size());
    std::vector<std::pair<Rule, std::size_t>> made;
    for (aco::aco_ptr<Instruction>& instr : block.instructions) {
      if (is_vector_of_parts(*instr) && block.fp_mode.denorm16_64 == aco::fp_denorm_keep &&
          pack_halves(instr, result)) {
        made.emplace_back(Rule::PackCopy, result.size());
      }
      result.push_back(std::move(instr));
    }
    block.instructions = std::move(result);

    for (std::size_t i = 0; i < block.instructions.size(); i++) {
      if (!is_vector_of_parts(*block.instructions[i])) continue;
      for (const Operand& part : block.instructions[i]->operands) {
        if (write_in_place(part)) made.emplace_back(Rule::WriteInPlace, i);
      }
    }
    for (const auto& [rule, position] : made) context_.made(rule, block, position);
  }

  void remove_bypassed(aco::Block& block) const {
    std::erase_if(block.instructions, [&](const aco::aco_ptr<Instruction>& instr) {
      return instr->opcode == aco_opcode::p_extract_vector &&
             definitions_[instr->definitions[0].tempId()] != instr.get();
    });
  }

  static bool is_vector_of_parts(const Instruction& instr) {
    return instr.opcode == aco_opcode::p_create_vector &&
           std::ranges::any_of(instr.operands, [](const Operand& part) { return part.isTemp() && part.bytes() < 4; });
  }

 private:
  // Where a half is stuck, because it was split off a whole register.
  std::optional<Place> place_of(const Operand& half) const {
    const Instruction* parent = half.isTemp() && half.regClass() == aco::v2b ? definitions_[half.tempId()] : nullptr;
    const bool splits = parent && parent->opcode == aco_opcode::p_split_vector;
    if (!parent || (!splits && parent->opcode != aco_opcode::p_extract_vector)) return std::nullopt;
    const Operand& vector = parent->operands[0];
    if (!vector.isTemp() || !vector.isOfType(aco::RegType::vgpr) || vector.bytes() < 4) return std::nullopt;
    if (!splits) return Place{vector.tempId(), 2 * parent->operands[1].constantValue()};

    unsigned offset = 0;
    for (const aco::Definition* part = parent->definitions.begin(); part->tempId() != half.tempId(); part++)
      offset += part->bytes();
    return Place{vector.tempId(), offset};
  }

  bool needs_shuffle(const Operand& low, const Operand& high) const {
    const std::optional<Place> first = place_of(low), second = place_of(high);
    return first && second &&
           (first->vector != second->vector || first->offset % 4 != 0 || second->offset != first->offset + 2);
  }

  bool pack_halves(aco::aco_ptr<Instruction>& instr, std::vector<aco::aco_ptr<Instruction>>& before) {
    if (!context_.chip.has_packed_math()) return false;
    aco::Builder bld(context_.program, &before);
    std::vector<Operand> parts;
    unsigned offset = 0;
    for (std::size_t i = 0; i < instr->operands.size(); offset += parts.back().bytes(), i++) {
      if (offset % 4 == 0 && i + 1 < instr->operands.size() &&
          needs_shuffle(instr->operands[i], instr->operands[i + 1])) {
        parts.push_back(
            bld.vop3(aco_opcode::v_pack_b32_f16, bld.def(aco::v1), instr->operands[i], instr->operands[i + 1]));
        i++;
      } else {
        parts.push_back(instr->operands[i]);
      }
    }
    if (parts.size() == instr->operands.size()) return false;

    const aco::Definition whole = instr->definitions[0];
    assert(offset == whole.bytes());
    if (parts.size() == 1) {
      instr = std::move(before.back());
      before.pop_back();
    } else {
      instr.reset(aco::create_instruction(aco_opcode::p_create_vector, aco::Format::PSEUDO, parts.size(), 1));
      std::ranges::copy(parts, instr->operands.begin());
    }
    instr->definitions[0] = whole;
    definitions_[whole.tempId()] = instr.get();
    return true;
  }

  bool write_in_place(const Operand& part) {
    if (!part.isTemp() || part.bytes() > 2) return false;
    const Instruction* extraction = definitions_[part.tempId()];
    if (!extraction || extraction->opcode != aco_opcode::p_extract_vector ||
        !extraction->operands[1].constantEquals(0)) {
      return false;
    }
    const Operand& whole = extraction->operands[0];
    Instruction* producer = whole.isTemp() && uses_[whole.tempId()] == 1 ? definitions_[whole.tempId()] : nullptr;
    if (!producer || !producer->isSDWA() || producer->isVOPC() || producer->definitions.size() != 1 ||
        producer->definitions[0].regClass() != aco::v1 || producer->sdwa().dst_sel.size() != 4 ||
        producer->operands.size() > 2) {
      return false;
    }
    producer->definitions[0].setTemp(part.getTemp());
    producer->sdwa().dst_sel = aco::SubdwordSel(part.bytes(), 0, false);
    definitions_[part.tempId()] = producer;
    return true;
  }

  Context& context_;
  std::vector<Instruction*> definitions_;
  std::vector<std::uint16_t> uses_;
};

}  // namespace

void cheapen_copies(Context& context) {
  const auto has_work = [](const aco::Block& block) {
    return std::ranges::any_of(block.instructions,
                               [](const auto& instr) { return Copier::is_vector_of_parts(*instr); });
  };
  // Later chips move and swap halves in one instruction.
  if (!context.chip.has_sdwa() || std::ranges::none_of(context.program->blocks, has_work)) return;

  Copier copier(context);
  for (aco::Block& block : context.program->blocks) copier.visit(block);
  for (aco::Block& block : context.program->blocks) copier.remove_bypassed(block);
}

}  // namespace halfwave::machine
