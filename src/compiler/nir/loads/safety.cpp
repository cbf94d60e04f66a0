// SPDX-License-Identifier: MIT
#include "compiler/nir/loads/safety.h"

#include <algorithm>

namespace halfwave::loads {
namespace {

// Of the loads through one binding, so many on either side of a block are looked at.
constexpr int kNeighbours = 32;

nir_intrinsic_instr* as_intrinsic(nir_instr* instr, nir_intrinsic_op op) {
  return instr->type == nir_instr_type_intrinsic && nir_instr_as_intrinsic(instr)->intrinsic == op
             ? nir_instr_as_intrinsic(instr)
             : nullptr;
}

}  // namespace

nir_intrinsic_instr* as_buffer_load(nir_instr* instr) {
  nir_intrinsic_instr* load = as_intrinsic(instr, nir_intrinsic_load_ssbo);
  return load && !(nir_intrinsic_access(load) & ACCESS_SMEM_AMD) ? load : nullptr;
}

bool may_write_buffers(nir_instr* instr) {
  return has_effect(instr) && !is_barrier(instr) &&
         (instr->type != nir_instr_type_intrinsic || !nir_is_shared_access(nir_instr_as_intrinsic(instr)));
}

std::optional<Binding> place_of(nir_instr* instr) {
  nir_intrinsic_instr* load = as_intrinsic(instr, nir_intrinsic_load_global_amd);
  if (!load || !(nir_intrinsic_access(load) & ACCESS_SMEM_AMD) || !nir_intrinsic_can_reorder(load) ||
      !nir_src_is_const(load->src[1]))
    return std::nullopt;
  const Lane pointer = Lane::of(load->src[0].ssa);
  if (pointer.op() != nir_op_pack_64_2x32_split || !pointer.source(1).is_constant()) return std::nullopt;
  const nir_intrinsic_instr* argument = as_intrinsic(pointer.source(0).instr(), nir_intrinsic_load_scalar_arg_amd);
  if (!argument) return std::nullopt;
  return Binding(nir_intrinsic_base(argument), nir_intrinsic_base(load) + nir_src_as_uint(load->src[1]));
}

std::optional<Binding> binding_of(const nir_intrinsic_instr* load) {
  const Lane first = Lane::of(load->src[0].ssa);
  for (unsigned c = 1; c < load->src[0].ssa->num_components; c++) {
    if (Lane::of(load->src[0].ssa, c) != Lane{first.def, first.component + c}) return std::nullopt;
  }
  const std::optional<Binding> place = place_of(first.instr());
  if (!place) return std::nullopt;
  return Binding(place->first, place->second + 4 * first.component);
}

std::vector<Side> sides_around(const nir_block* block, const nir_block* outer) {
  std::vector<Side> sides;
  for (nir_cf_node* node = block->cf_node.parent; node != outer->cf_node.parent; node = node->parent) {
    nir_if* branch = nir_cf_node_as_if(node);
    sides.push_back({branch->condition.ssa, block->index < nir_if_first_else_block(branch)->index});
  }
  return sides;
}

void disarm_unless_taken(nir_intrinsic_instr* load, std::span<const Side> sides) {
  constexpr unsigned kSizeWord = 2;
  nir_builder b = nir_builder_at(nir_before_instr(&load->instr));
  nir_def* taken = nullptr;
  for (const auto [condition, is_then] : sides) {
    nir_def* side = is_then ? condition : nir_inot(&b, condition);
    taken = taken ? nir_iand(&b, taken, side) : side;
  }
  nir_def* descriptor = load->src[0].ssa;
  nir_def* is_needed = nir_vote_any(&b, 1, taken);
  nir_def* size = nir_channel(&b, descriptor, kSizeWord);
  size = nir_bcsel(&b, is_needed, size, nir_imm_int(&b, 0));
  nir_src_rewrite(&load->src[0], nir_vector_insert_imm(&b, descriptor, size, kSizeWord));
}

UsedBindings::UsedBindings(nir_function_impl* impl) {
  for_each_instr_in(&impl->cf_node, [&](nir_instr* instr) {
    const nir_intrinsic_instr* load = as_intrinsic(instr, nir_intrinsic_load_ssbo);
    const std::optional<Binding> binding = load ? binding_of(load) : std::nullopt;
    if (!binding) return;
    std::vector<nir_block*>& blocks = blocks_[*binding];
    if (blocks.empty() || blocks.back() != instr->block) blocks.push_back(instr->block);
  });
}

bool UsedBindings::is_used(Binding binding, nir_block* block, std::span<nir_block* const> certain) const {
  const std::vector<nir_block*>& blocks = blocks_.at(binding);
  const auto here = std::ranges::lower_bound(blocks, block->index, {}, &nir_block::index);
  const auto runs = [&](nir_block* other) {
    return nir_block_dominates(other, block) ||
           std::ranges::binary_search(certain, other->index, {}, &nir_block::index);
  };
  return std::any_of(std::ranges::prev(here, kNeighbours, blocks.begin()),
                     std::ranges::next(here, kNeighbours, blocks.end()), runs);
}

}  // namespace halfwave::loads
