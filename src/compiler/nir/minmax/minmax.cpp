// SPDX-License-Identifier: MIT

#include "compiler/nir/minmax/minmax.h"

#include "compiler/nir/minmax/cover.h"

namespace halfwave {
namespace {

using minmax::Form;
using minmax::Implementation;
using minmax::Node;

struct Opcodes {
  nir_op min, max, min3, max3, med3;
};

// By minmax::Order.
constexpr std::array<Opcodes, 3> kOpcodes = {{
    {nir_op_fmin, nir_op_fmax, nir_op_fmin3_amd, nir_op_fmax3_amd, nir_op_fmed3_amd},
    {nir_op_imin, nir_op_imax, nir_op_imin3_amd, nir_op_imax3_amd, nir_op_imed3_amd},
    {nir_op_umin, nir_op_umax, nir_op_umin3_amd, nir_op_umax3_amd, nir_op_umed3_amd},
}};

nir_def* build_ordered_bound(nir_builder b, nir_op op, const Node& node, const Implementation& implementation) {
  nir_block* block = minmax::ordering_block(node, implementation);
  const bool hoists = block != node.result.instr()->block;
  // Before the node, so that the builder's own cursor stays behind it.
  b.cursor = hoists ? nir_after_block_before_jump(block) : nir_before_instr(node.result.instr());
  nir_def* bound = implementation.operands()[1].read(&b);
  return nir_build_alu2(&b, op, bound, implementation.operands()[2].read(&b));
}

nir_def* build(nir_builder* b, const Node& node, const Implementation& implementation) {
  const Opcodes& ops = kOpcodes[static_cast<int>(node.order)];
  b->fp_math_ctrl = implementation.fp_math_ctrl;
  std::array<nir_def*, 3> x{};
  for (unsigned i = 0; i < implementation.operand_count; i++) x[i] = implementation.operands()[i].read(b);

  switch (*implementation.form) {
    case Form::Copy: return x[0];
    case Form::Min: return nir_build_alu2(b, ops.min, x[0], x[1]);
    case Form::Max: return nir_build_alu2(b, ops.max, x[0], x[1]);
    case Form::Min3: return nir_build_alu3(b, ops.min3, x[0], x[1], x[2]);
    case Form::Max3: return nir_build_alu3(b, ops.max3, x[0], x[1], x[2]);
    case Form::Med3: return nir_build_alu3(b, ops.med3, x[0], x[1], x[2]);
    case Form::MinThenMax: return nir_build_alu2(b, ops.max, nir_build_alu2(b, ops.min, x[0], x[1]), x[2]);
    case Form::MaxThenMin: return nir_build_alu2(b, ops.min, nir_build_alu2(b, ops.max, x[0], x[1]), x[2]);
    case Form::MaxThenMed3:
      return nir_build_alu3(b, ops.med3, x[0], build_ordered_bound(*b, ops.max, node, implementation), x[2]);
    case Form::MinThenMed3:
      return nir_build_alu3(b, ops.med3, x[0], build_ordered_bound(*b, ops.min, node, implementation), x[2]);
  }
  return nullptr;
}

bool is_clamp_bound(nir_op op) {
  return op == nir_op_fclamp_bound_amd || op == nir_op_iclamp_bound_amd || op == nir_op_uclamp_bound_amd;
}

}  // namespace

bool lower_min_max(const PassContext& context) {
  nir_metadata_require(context.impl, nir_metadata_divergence | nir_metadata_block_index);
  const minmax::Network network(context);
  const std::vector<Node>& nodes = network.nodes();
  if (nodes.empty()) return false;

  const std::vector<minmax::Alternatives> alternatives = minmax::find_alternatives(context, network);
  const minmax::Cover cover = minmax::choose_cover(context, network, alternatives);

  // Users go first, so that what they read is replaced in them too.
  bool progress = false;
  for (std::size_t end = nodes.size(); end > 0;) {
    nir_def* def = nodes[end - 1].result.def;
    nir_builder b = nir_builder_at(nir_after_def(def));
    std::array<nir_def*, NIR_MAX_VEC_COMPONENTS> values{};
    bool changed = false;
    for (; end > 0 && nodes[end - 1].result.def == def; end--) {
      const Node& node = nodes[end - 1];
      const Implementation* implementation = cover[end - 1];
      if (implementation && implementation->form) {
        values[node.result.component] = build(&b, node, *implementation);
        if (!minmax::is_min_with_max(*implementation->form) || implementation->rule != Rule::ShorterNetwork ||
            !context.chip.has_minmax()) {
          context.made(implementation->rule, node.result.instr());
        }
        changed = true;
      } else if (const auto& miss = alternatives[end - 1].near_miss; miss && node.escapes) {
        context.missed(miss->first, node.result.instr(), miss->second);
      }
    }
    if (changed) replace_lanes(&b, def, values);
    progress |= changed;
  }
  return progress;
}

nir_def* mark_clamp_bound(nir_builder* b, nir_op marker, nir_def* high, nir_def* low) {
  // The mark would hide a constant limit from NIR's unroller and range analysis. Other widths have no med3.
  const bool useful = !nir_def_is_const(high) && (high->bit_size & (16 | 32));
  return useful ? nir_build_alu2(b, marker, high, low) : high;
}

bool remove_clamp_bounds(const PassContext& context) {
  bool progress = false;
  for_each_alu_lane(context.impl, [&](Lane lane) {
    if (!is_clamp_bound(lane.op()) || lane.component != 0) return;
    nir_builder b = nir_builder_at(nir_before_instr(lane.instr()));
    nir_def_rewrite_uses(lane.def, nir_mov_alu(&b, lane.alu()->src[0], lane.def->num_components));
    progress = true;
  });
  return progress;
}

}  // namespace halfwave
