// SPDX-License-Identifier: MIT

#include "compiler/repairs/three_bytes.h"

#include "compiler/analysis/lanes.h"

namespace halfwave {
namespace {

bool is_bytewise(const nir_alu_instr* alu) {
  return alu->def.bit_size == 8 && alu->def.num_components > 1 && nir_op_infos[alu->op].output_size == 0;
}

bool is_three_bytes(const nir_def& def) { return def.bit_size == 8 && def.num_components == 3; }

bool has_three_bytes(nir_function_impl* impl) {
  bool found = false;
  nir_foreach_block (block, impl) {
    nir_foreach_phi (phi, block) found |= is_three_bytes(phi->def);
  }
  for_each_alu_lane(impl, [&](Lane lane) {
    if (!is_bytewise(lane.alu())) return;
    found |= lane.def->num_components == 3;
    for (unsigned i = 0; i < nir_op_infos[lane.op()].num_inputs; i++) {
      // Copy propagation may yet make an operation read a vector that it now reads through a move.
      const nir_def* direct = lane.alu()->src[i].src.ssa;
      found |= lane.source(i).bits() == 8 && (direct->num_components == 3 || lane.source(i).def->num_components == 3);
    }
  });
  return found;
}

}  // namespace

void split_vectors_of_three_bytes(nir_shader* nir) {
  bool found = false;
  nir_foreach_function_impl (impl, nir) found |= has_three_bytes(impl);
  const auto width = [](const nir_instr* instr, const void*) -> std::uint8_t {
    return is_bytewise(nir_instr_as_alu(instr));
  };
  const auto phi_width = [](const nir_instr* instr, const void*) -> std::uint8_t {
    return is_three_bytes(nir_instr_as_phi(instr)->def);
  };
  if (!found) return;
  nir_lower_phis_to_scalar(nir, phi_width, nullptr);
  nir_lower_alu_width(nir, width, nullptr);
}

}  // namespace halfwave
