// SPDX-License-Identifier: MIT
// vec4(a.x, a.y, b.x, b.y)  =>  p_create_vector(a, b), for halves or bytes
//
// ACO would split each register and gather its parts again. Its allocator then fails to keep the accumulator of a
// cooperative matrix in place, and copies it half by half in every iteration. No bit changes.

#include "aco_builder.h"
#include "compiler/aco/pipeline.h"
#include "compiler/aco/selection.h"
#include "compiler/nir_pass.h"

namespace halfwave::machine {
namespace {

bool is_made_of_words(aco::isel_context* ctx, const nir_alu_instr* vector, unsigned per_word) {
  for (unsigned i = 0; i < vector->def.num_components; i++) {
    const nir_alu_src &part = vector->src[i], &first = vector->src[i - i % per_word];
    if (part.src.ssa != first.src.ssa || first.swizzle[0] % per_word != 0 ||
        part.swizzle[0] != first.swizzle[0] + i % per_word || nir_src_is_undef(part.src) ||
        aco::get_ssa_temp(ctx, part.src.ssa).type() != aco::RegType::vgpr) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool select_whole_words(aco::isel_context* ctx, nir_alu_instr* alu) {
  const Settings& settings = ctx->program->halfwave->settings;
  const unsigned bits = alu->def.bit_size;
  if (!nir_op_is_vec(alu->op) || (bits != 8 && bits != 16) || !settings.runs(kCopiesPass)) return false;
  const aco::Temp result = aco::get_ssa_temp(ctx, &alu->def);
  const unsigned per_word = 32 / bits;
  if (result.type() != aco::RegType::vgpr || result.bytes() % 4 != 0 || result.size() == 1 ||
      !is_made_of_words(ctx, alu, per_word))
    return false;

  std::array<aco::Temp, NIR_MAX_VEC_COMPONENTS> words;
  aco::aco_ptr<aco::Instruction> vector{
      aco::create_instruction(aco::aco_opcode::p_create_vector, aco::Format::PSEUDO, result.size(), 1)};
  for (unsigned i = 0; i < result.size(); i++) {
    const nir_alu_src& first = alu->src[i * per_word];
    words[i] =
        aco::emit_extract_vector(ctx, aco::get_ssa_temp(ctx, first.src.ssa), first.swizzle[0] / per_word, aco::v1);
    vector->operands[i] = aco::Operand(words[i]);
  }
  vector->definitions[0] = aco::Definition(result);
  ctx->block->instructions.push_back(std::move(vector));
  ctx->allocated_vec.emplace(result.id(), words);
  settings.made(Rule::WholeWords, source_line(&alu->instr));
  return true;
}

}  // namespace halfwave::machine
