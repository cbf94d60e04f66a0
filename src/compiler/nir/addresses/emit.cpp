// SPDX-License-Identifier: MIT
#include "compiler/nir/addresses/emit.h"

#include <bit>

#include "compiler/analysis/loops.h"

namespace halfwave::addresses {
namespace {

bool is_negation(Lane lane) {
  return lane.op() == nir_op_isub && lane.source(0).is_constant() && lane.source(0).as_uint() == 0;
}

}  // namespace

nir_def* Emitter::emit(Expr expr, nir_cursor cursor) {
  cursor_ = cursor;
  const unsigned number = placement_.place({expr, nir_cursor_current_block(cursor)}, *this);
  return values_[number];
}

unsigned Emitter::operator()(Request request, unsigned a, unsigned b) {
  builder_.cursor =
      request.block == nir_cursor_current_block(cursor_) ? cursor_ : nir_after_block_before_jump(request.block);
  const Node node = expressions_[request.expr];
  values_.push_back(node.is_leaf() ? build_leaf(request) : build_operation(node, values_[a], values_[b]));
  return values_.size() - 1;
}

nir_def* Emitter::build_leaf(Request request) {
  const Node node = expressions_[request.expr];
  if (node.kind == Kind::Constant) return nir_imm_int(&builder_, static_cast<int>(node.max));
  if (node.kind == Kind::Value) {
    make_available(node.value.def, request.block);
    return node.value.read(&builder_);
  }
  const auto [entry, is_new] = counters_.try_emplace(request.expr);
  if (is_new) entry->second = add_counter(node.loop);
  return entry->second;
}

// NIR's algebraic passes are over, so these are the spellings that they would choose.
nir_def* Emitter::build_operation(const Node& node, nir_def* a, nir_def* b) {
  nir_builder* bld = &builder_;
  const Lane first{a, 0}, second{b, 0};
  const u32 number = second.is_constant() ? second.as_uint() : 0;
  const bool is_shifted = first.op() == nir_op_ushr && first.source(1).is_constant();
  const unsigned shift = is_shifted ? first.source(1).as_uint() % 32 : 0;
  switch (node.kind) {
    case Kind::Add:
      if (is_negation(second)) return nir_isub(bld, a, second.source(1).read(bld));
      if (is_negation(first)) return nir_isub(bld, b, first.source(1).read(bld));
      return nir_iadd(bld, a, b);
    case Kind::Multiply:
      if (is_shifted && number == u32{1} << shift)
        return nir_iand_imm(bld, first.source(0).read(bld), ~low_bits(shift));
      if (std::has_single_bit(number)) return nir_ishl_imm(bld, a, std::countr_zero(number));
      if (std::has_single_bit(-number)) return nir_isub_imm(bld, 0, nir_ishl_imm(bld, a, std::countr_zero(number)));
      return nir_imul(bld, a, b);
    case Kind::ShiftRight: return nir_ushr(bld, a, b);
    case Kind::And:
      if (is_shifted && std::has_single_bit(number + 1) && shift + std::popcount(number) < 32) {
        return nir_ubfe_imm(bld, first.source(0).read(bld), shift, std::popcount(number));
      }
      return nir_iand(bld, a, b);
    case Kind::Or: return nir_ior(bld, a, b);
    default: assert(node.kind == Kind::AnyLane); return nir_b2i32(bld, nir_vote_any(bld, 1, nir_ine_imm(bld, a, 0)));
  }
}

}  // namespace halfwave::addresses
