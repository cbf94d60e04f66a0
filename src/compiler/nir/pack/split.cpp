// SPDX-License-Identifier: MIT

#include "compiler/nir/pack/split.h"

#include <algorithm>

#include "compiler/nir/pack/operations.h"

namespace halfwave::pack {
namespace {

nir_def* split_alu(nir_builder* b, const nir_alu_instr* alu, unsigned component) {
  nir_alu_instr* scalar = nir_alu_instr_create(b->shader, alu->op);
  for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++) {
    scalar->src[i].src = nir_src_for_ssa(alu->src[i].src.ssa);
    scalar->src[i].swizzle[0] = alu->src[i].swizzle[component];
  }
  scalar->fp_math_ctrl = alu->fp_math_ctrl;
  nir_def_init(&scalar->instr, &scalar->def, 1, 16);
  nir_builder_instr_insert(b, &scalar->instr);
  return &scalar->def;
}

nir_def* split_phi(nir_builder* b, nir_phi_instr* phi, unsigned component) {
  nir_phi_instr* scalar = nir_phi_instr_create(b->shader);
  nir_def_init(&scalar->instr, &scalar->def, 1, 16);
  nir_foreach_phi_src (source, phi) {
    b->cursor = nir_after_block_before_jump(source->pred);
    nir_phi_instr_add_src(scalar, source->pred, nir_channel(b, source->src.ssa, component));
  }
  nir_instr_insert_before(&phi->instr, &scalar->instr);
  b->cursor = nir_after_phis(phi->instr.block);
  return &scalar->def;
}

}  // namespace

Splits::Splits(const PassContext& context) {
  std::vector<nir_def*> packed;
  nir_foreach_block (block, context.impl) {
    nir_foreach_instr (instr, block) {
      nir_def* def = nir_instr_def(instr);
      if (def && def->num_components == 2 && classify(context, {def, 0}) && classify(context, {def, 1})) {
        packed.push_back(def);
      }
    }
  }

  for (nir_def* def : packed) {
    nir_builder b = nir_builder_at(nir_before_def(def));
    std::array<nir_def*, 2> halves{};
    for (unsigned c = 0; c < 2; c++) {
      halves[c] = nir_def_is_phi(def) ? split_phi(&b, nir_def_as_phi(def), c) : split_alu(&b, nir_def_as_alu(def), c);
      halves[c]->divergent = def->divergent;
    }
    nir_def* vector = nir_vec(&b, halves.data(), 2);
    vectors_.emplace(halves[0]->index, nir_def_as_alu(vector));
    halves_.emplace(vector, halves);
    nir_def_replace(def, vector);
  }
}

nir_def* Splits::merge(nir_builder* b, const nir_def* low, const std::function<bool(const nir_def*)>& is_absorbed) {
  assert(vectors_.contains(low->index));
  nir_alu_instr* vector = vectors_.extract(low->index).mapped();
  const nir_alu_instr *first = nir_def_as_alu(low), *second = nir_def_as_alu(half(vector, 1));

  assert(first->op == second->op);
  nir_alu_instr* packed = nir_alu_instr_create(b->shader, first->op);
  for (unsigned i = 0; i < nir_op_infos[first->op].num_inputs; i++) {
    const auto inner = halves_.find(first->src[i].src.ssa);
    if (inner != halves_.end() && std::ranges::all_of(inner->second, is_absorbed)) {
      merge(b, inner->second[0], is_absorbed);
    }
    packed->src[i].src = nir_src_for_ssa(first->src[i].src.ssa);
    packed->src[i].swizzle[0] = first->src[i].swizzle[0];
    packed->src[i].swizzle[1] = second->src[i].swizzle[0];
  }
  packed->fp_math_ctrl = first->fp_math_ctrl;
  nir_def_init(&packed->instr, &packed->def, 2, 16);
  b->cursor = nir_before_instr(&vector->instr);
  nir_builder_instr_insert(b, &packed->instr);
  nir_def_rewrite_uses(&vector->def, &packed->def);
  return &packed->def;
}

}  // namespace halfwave::pack
