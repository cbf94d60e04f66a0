// SPDX-License-Identifier: MIT

#include "compiler/nir/pack/emit.h"

#include <set>

namespace halfwave::pack {
namespace {

class Emitter {
 public:
  Emitter(const PassContext& context, const Plan& plan, Splits& splits)
      : plan_(plan),
        splits_(splits),
        graph_(plan.graph()),
        b_(nir_builder_create(context.impl)),
        packed_(graph_.nodes.size()) {}

  void run() {
    keep_nan_in_selected_products();
    plan_.order().apply();
    std::vector<NodeId> in_order;
    nir_foreach_block (block, b_.impl) {
      nir_foreach_instr (instr, block) {
        const nir_def* def = nir_instr_def(instr);
        if (def && graph_.node_of(def) != kNone) in_order.push_back(graph_.node_of(def));
      }
    }

    std::vector<NodeId> phis;
    for (const NodeId id : in_order) {
      if (!plan_.pair_of(id) || packed_[id]) continue;
      emit_pair(*plan_.pair_of(id), graph_.nodes[id].def);
      if (graph_.nodes[id].kind == Kind::Phi) phis.push_back(id);
    }
    // A loop's phi reads what comes later.
    for (const NodeId id : phis) add_phi_sources(*plan_.pair_of(id));
  }

 private:
  // A selection by sign relies on each branch being NaN when x is, so a product left alone must not fold as x * 0.
  void keep_nan_in_selected_products() {
    for (NodeId id = 0; id < std::ssize(graph_.nodes); id++) {
      if (graph_.nodes[id].kind != Kind::SignSelect || !plan_.pair_of(id) || plan_.pair_of(id)->as_written) continue;
      for (const unsigned branch : {1U, 2U}) {
        const Lane product = Lane{graph_.nodes[id].def}.source(branch);
        if (product.op() == nir_op_fmul) product.alu()->fp_math_ctrl |= nir_fp_preserve_nan;
      }
    }
  }

  // Where a value is, now that pairs are being made.
  Half locate(ValueId id) {
    const Value& value = graph_.values[id];
    if (value.constant) return {{nir_imm_intN_t(&b_, *value.constant, 16)}};
    if (value.node == kNone || !packed_[value.node]) return value.half;
    return {{packed_[value.node], plan_.pair_of(value.node)->nodes[1] == value.node}};
  }

  nir_def* gather(const Pair& pair, unsigned index) {
    const Gather needed = plan_.gather_for(pair, index);
    const nir_cursor at_reader = b_.cursor;
    nir_block* block = gathering_block(graph_, needed.values[0], needed.values[1], nir_cursor_current_block(at_reader));
    const bool hoists = block != nir_cursor_current_block(at_reader) && plan_.price(needed) > 0;
    if (hoists) b_.cursor = nir_after_block_before_jump(block);

    const Operand low = pair.operands[0][index], high = pair.operands[1][index];
    // All readers of two values share one register, whichever way round they want it.
    const std::array values = {low.value, high.value};
    const bool reversed = !needed.exact && plan_.price(needed) > 0 && gathered_.contains({values[1], values[0]});
    gathered_.emplace(values[reversed], values[!reversed]);
    const Half first = locate(values[reversed]), second = locate(values[!reversed]);
    nir_def* result = absolute_halves(&b_, build_pair(&b_, first, second), (reversed ? high : low).absolute,
                                      (reversed ? low : high).absolute);
    if (hoists) b_.cursor = at_reader;

    if (reversed) result = nir_swizzle(&b_, result, std::array{1u, 0u}.data(), 2);
    return negate_halves(&b_, result, low.negated, high.negated);
  }

  nir_def* wide_pair(const Node& low, const Node& high) {
    if (low.wide[0] == high.wide[0]) return nir_replicate(&b_, low.wide[0].read(&b_), 2);
    std::array scalars = {low.wide[0].scalar(), high.wide[0].scalar()};
    return nir_vec_scalars(&b_, scalars.data(), 2);
  }

  nir_def* widened_counts(nir_def* counts) {
    nir_def* low = nir_u2u32(&b_, nir_channel(&b_, counts, 0));
    return nir_vec2(&b_, low, nir_u2u32(&b_, nir_channel(&b_, counts, 1)));
  }

  nir_def* permute(const Node& low, const Node& high) {
    nir_def* first = low.wide[0].read(&b_);
    nir_def* second = low.wide[1].read(&b_);
    const auto selector = static_cast<int>((low.wide[2].as_uint() & 0xffff) | high.wide[2].as_uint() << 16);
    return nir_unpack_32_2x16(&b_, nir_byte_perm_amd(&b_, first, second, nir_imm_int(&b_, selector)));
  }

  nir_def* sign_mask(nir_def* pair, bool adds_zero) {
    b_.fp_math_ctrl = nir_fp_no_fast_math;
    return nir_ishr_imm(&b_, adds_zero ? nir_fadd(&b_, pair, nir_imm_float16(&b_, 0)) : pair, 15);
  }

  nir_def* operation(const Pair& pair) {
    const Node &low = graph_.nodes[pair.nodes[0]], &high = graph_.nodes[pair.nodes[1]];
    b_.fp_math_ctrl = low.fp_math_ctrl | high.fp_math_ctrl;
    std::array<nir_def*, kMaxOperands> x{};
    for (unsigned i = 0; i < pair.operands[0].size; i++) x[i] = gather(pair, i);

    switch (pair.kind) {
      case Kind::Add: return nir_fadd(&b_, x[0], x[1]);
      case Kind::Multiply: return nir_fmul(&b_, x[0], x[1]);
      case Kind::MultiplyAdd: return nir_ffma(&b_, x[0], x[1], x[2]);
      case Kind::TwoProducts: return nir_ffma(&b_, x[0], x[1], nir_fmul(&b_, x[2], x[3]));
      case Kind::Modifier: return low.saturates ? x[0] : flushed(low, high, x[0]);
      case Kind::Shift: return nir_build_alu2(&b_, low.op, x[0], x[1] ? widened_counts(x[1]) : wide_pair(low, high));
      case Kind::Select: return nir_bcsel(&b_, wide_pair(low, high), x[0], x[1]);
      case Kind::SignSelect: return nir_bitfield_select(&b_, sign_mask(x[0], low.adds_zero), x[1], x[2]);
      case Kind::Truncate: return nir_f2f16_rtz(&b_, wide_pair(low, high));
      case Kind::Permute: return permute(low, high);
      default: return nir_build_alu_src_arr(&b_, low.op, x.data());
    }
  }

  // Two sign changes can cancel, but each was an operation that flushes denormals.
  nir_def* flushed(const Node& low, const Node& high, nir_def* pair) {
    const bool is_operation =
        low.operands[0].negated || low.operands[0].absolute || high.operands[0].negated || high.operands[0].absolute;
    return is_operation ? pair : nir_fmul(&b_, pair, nir_imm_float16(&b_, 1));
  }

  void emit_pair(const Pair& pair, nir_def* first) {
    assert(graph_.nodes[pair.nodes[0]].block() == graph_.nodes[pair.nodes[1]].block());
    if (pair.as_written) {
      const auto is_absorbed = [&](const nir_def* def) { return graph_.node_of(def) == kNone; };
      packed_[pair.nodes[0]] = packed_[pair.nodes[1]] =
          splits_.merge(&b_, graph_.nodes[pair.nodes[0]].def, is_absorbed);
      return;
    }
    nir_def* result = nullptr;
    if (pair.kind == Kind::Phi) {
      nir_phi_instr* phi = nir_phi_instr_create(b_.shader);
      nir_def_init(&phi->instr, &phi->def, 2, 16);
      nir_instr_insert_before(nir_def_instr(first), &phi->instr);
      b_.cursor = nir_after_phis(phi->instr.block);
      result = &phi->def;
    } else {
      b_.cursor = nir_before_def(first);
      result = operation(pair);
      if (graph_.nodes[pair.nodes[0]].saturates) result = nir_fsat(&b_, result);
    }
    assert(result->bit_size == 16 && result->num_components == 2);
    for (unsigned side = 0; side < 2; side++) {
      packed_[pair.nodes[side]] = result;
      nir_def_rewrite_uses(graph_.nodes[pair.nodes[side]].def, nir_channel(&b_, result, side));
    }
  }

  void add_phi_sources(const Pair& pair) {
    for (unsigned i = 0; i < pair.operands[0].size; i++) {
      nir_block* predecessor = reading_block(graph_.nodes[pair.nodes[0]], i);
      b_.cursor = nir_after_block_before_jump(predecessor);
      nir_phi_instr* phi = nir_def_as_phi(packed_[pair.nodes[0]]);
      nir_phi_src* source = nir_phi_instr_add_src(phi, predecessor, gather(pair, i));
      list_addtail(&source->src.use_link, &source->src.ssa->uses);
    }
  }

  const Plan& plan_;
  Splits& splits_;
  const Graph& graph_;
  nir_builder b_;
  // By node.
  std::vector<nir_def*> packed_;
  std::set<std::pair<ValueId, ValueId>> gathered_;
};

}  // namespace

void emit(const PassContext& context, const Plan& plan, Splits& splits) { Emitter(context, plan, splits).run(); }

}  // namespace halfwave::pack
