// SPDX-License-Identifier: MIT
#include "compiler/nir/addresses/indices.h"

#include <algorithm>
#include <bit>

namespace halfwave::addresses {
namespace {

constexpr std::size_t kMaxTerms = 12;
constexpr std::size_t kMaxConditions = 16;
constexpr unsigned kMaxHeight = 48;
// Of a loop's step, which may be computed after the phi that it advances.
constexpr unsigned kMaxStepDepth = 8;

constexpr u32 kLargestLdsOffset = 0xffff;
constexpr u32 kLargestPairedOffset = 0xff;

bool is_word(const nir_def* def) { return def->bit_size == 32 && def->num_components == 1; }

Lane source_of(const nir_alu_instr* alu, unsigned index) {
  return {alu->src[index].src.ssa, alu->src[index].swizzle[0]};
}

void describe_access(Use& use, nir_intrinsic_instr* access, const Chip& chip) {
  switch (access->intrinsic) {
    case nir_intrinsic_load_ssbo:
    case nir_intrinsic_store_ssbo:
    case nir_intrinsic_load_ubo: use.room = chip.largest_buffer_offset(); break;
    case nir_intrinsic_load_shared:
    case nir_intrinsic_store_shared:
      use.room = kLargestLdsOffset - std::min<u32>(nir_intrinsic_base(access), kLargestLdsOffset);
      break;
    case nir_intrinsic_load_shared2_amd:
    case nir_intrinsic_store_shared2_amd: {
      const bool loads = access->intrinsic == nir_intrinsic_load_shared2_amd;
      use.unit =
          (loads ? access->def.bit_size : access->src[0].ssa->bit_size) / 8 * (nir_intrinsic_st64(access) ? 64 : 1);
      use.room =
          (kLargestPairedOffset - std::max(nir_intrinsic_offset0(access), nir_intrinsic_offset1(access))) * use.unit;
      break;
    }
    default: break;
  }
}

unsigned bits_read(const nir_alu_instr* alu, const nir_src* source) {
  switch (alu->op) {
    case nir_op_alignbyte_amd: return source == &alu->src[2].src ? 2 : 32;
    case nir_op_ishl:
    case nir_op_ishr:
    case nir_op_ushr: return source == &alu->src[1].src ? std::countr_zero(alu->def.bit_size) : 32;
    default: return 32;
  }
}

// By index. Sources come before their readers, but for those of phis, behind which a form does not look at data.
std::vector<bool> find_parts_of_addresses(nir_function_impl* impl) {
  std::vector<bool> is_part(impl->ssa_alloc);
  nir_foreach_block_reverse (block, impl) {
    nir_foreach_instr_reverse (instr, block) {
      if (instr->type == nir_instr_type_intrinsic) {
        if (const nir_src* address = nir_get_io_offset_src(nir_instr_as_intrinsic(instr)))
          is_part[address->ssa->index] = true;
      } else if (instr->type == nir_instr_type_alu && is_part[nir_instr_def(instr)->index]) {
        for_each_source(instr, [&](const nir_def* source) { is_part[source->index] = true; });
      }
    }
  }
  return is_part;
}

}  // namespace

Indices::Indices(const PassContext& context, const Invariance& invariance, Expressions& expressions)
    : context_(context),
      expressions_(expressions),
      invariance_(invariance),
      ranges_(context.nir),
      analysed_(context.impl->ssa_alloc),
      reads_data_(context.impl->ssa_alloc),
      is_part_of_address_(find_parts_of_addresses(context.impl)),
      entries_(context.impl->ssa_alloc) {
  nir_foreach_block (block, context.impl) {
    nir_foreach_instr (instr, block) {
      nir_def* def = nir_instr_def(instr);
      if (def) analyse(def, 0);
      if (instr->type == nir_instr_type_phi || (def && is_arithmetic(def))) continue;
      const auto note = [](nir_src* source, void* self) {
        static_cast<Indices*>(self)->note_use(source);
        return true;
      };
      nir_foreach_src(instr, note, this);
    }
    for (nir_block* next : block->successors) {
      if (!next) continue;
      nir_foreach_phi (phi, next) {
        analyse(&phi->def, 0);
        if (!is_arithmetic(&phi->def)) note_use(&nir_phi_get_src_from_block(phi, block)->src);
      }
    }
  }
}

void Indices::analyse(nir_def* def, unsigned recursion) {
  if (analysed_[def->index] || recursion > kMaxStepDepth) return;
  analysed_[def->index] = true;
  nir_instr* instr = nir_def_instr(def);
  nir_alu_instr* alu = nir_def_as_alu_or_null(def);
  std::optional<Induction> induction;
  if (alu) {
    for_each_source(instr, [&](nir_def* source) {
      analyse(source, recursion + 1);
      reads_data_[def->index] = reads_data_[def->index] || reads_data_[source->index];
    });
  } else if (instr->type == nir_instr_type_phi) {
    induction = invariance_.as_induction(nir_instr_as_phi(instr));
    for (std::size_t i = 0; induction && i < induction->steps.size(); i++)
      analyse(induction->steps[i].def, recursion + 1);
  } else {
    reads_data_[def->index] = def->divergent && !is_movable(instr);
  }
  if (!is_word(def) || (!alu && !induction) || (reads_data_[def->index] && !is_part_of_address_[def->index])) return;

  Forms forms;
  for (const Trust trust : {Trust::AlignedStrides, Trust::NoWrap, Trust::Nothing}) {
    const auto at = static_cast<unsigned>(trust);
    if (trust != Trust::AlignedStrides && forms[at + 1]->conditions.empty()) {
      forms[at] = forms[at + 1];
      continue;
    }
    const std::optional<Form> form = alu ? form_of(alu, trust) : form_of(*induction, trust);
    if (!form || !is_manageable(*form)) return;
    forms[at] = std::make_shared<const Form>(*form);
  }
  assert(forms[0]->conditions.empty());
  entries_[def->index] = forms;
}

bool Indices::is_manageable(const Form& form) const {
  return form.terms.size() <= kMaxTerms && form.conditions.size() <= kMaxConditions &&
         std::ranges::all_of(form.terms, [&](Term term) { return expressions_[term.atom].height <= kMaxHeight; });
}

// Outside its loop, a value is the last that each lane computed, which no counter describes.
Form Indices::read(Lane lane, nir_block* block, Trust trust) {
  if (is_arithmetic(lane.def) && is_inside(block, innermost_loop(lane.instr()->block)))
    return *(*entries_[lane.def->index])[static_cast<unsigned>(trust)];
  return algebra_.of(expressions_.value(lane, invariance_.depth(lane.def, block),
                                        nir_def_is_divergent_at_use_block(lane.def, block),
                                        ranges_.unsigned_bound(lane)));
}

std::optional<Form> Indices::form_of(nir_alu_instr* alu, Trust trust) {
  const auto source = [&](unsigned index) { return read(source_of(alu, index), alu->instr.block, trust); };
  const auto number = [&](unsigned index) { return static_cast<u32>(source_of(alu, index).as_uint()); };
  const auto field = [&](unsigned offset, unsigned width) {
    return algebra_.mask(algebra_.shift_right(source(0), offset, trust), low_bits(width), trust);
  };
  const bool takes_numbers = std::all_of(alu->src + 1, alu->src + nir_op_infos[alu->op].num_inputs,
                                         [](const nir_alu_src& src) { return nir_src_is_const(src.src); });
  switch (alu->op) {
    case nir_op_iadd:
    case nir_op_isub:
    case nir_op_imul:
    case nir_op_ior: {
      const Form x = source(0), y = source(1);
      if (alu->op == nir_op_imul) return algebra_.multiply(x, y);
      const auto fits_under = [&](const Form& low, const Form& high) {
        return algebra_.max(low) >> algebra_.zeros(high) == 0;
      };
      if (alu->op == nir_op_ior &&
          (!x.conditions.empty() || !y.conditions.empty() || !(fits_under(x, y) || fits_under(y, x))))
        return std::nullopt;
      return Algebra::add(x, alu->op == nir_op_isub ? Algebra::scale(y, ~u32{0}) : y);
    }
    case nir_op_ineg: return Algebra::scale(source(0), ~u32{0});
    case nir_op_iand: {
      const unsigned bits = takes_numbers ? 1 : 0;
      if (!nir_src_is_const(alu->src[bits].src)) return std::nullopt;
      return algebra_.mask(source(1 - bits), number(bits), trust);
    }
    default: break;
  }
  if (!takes_numbers) return std::nullopt;
  switch (alu->op) {
    case nir_op_ishl: return Algebra::scale(source(0), u32{1} << number(1) % 32);
    case nir_op_ushr: return algebra_.shift_right(source(0), number(1) % 32, trust);
    case nir_op_ubfe: return field(number(1) % 32, number(2) % 32);
    case nir_op_extract_u8: return field(8 * number(1), 8);
    case nir_op_extract_u16: return field(16 * number(1), 16);
    default: return std::nullopt;
  }
}

std::optional<Form> Indices::form_of(const Induction& induction, Trust trust) {
  Form step;
  for (const Lane lane : induction.steps)
    step = Algebra::add(step, read(lane, nir_loop_first_block(induction.loop), trust));
  if (algebra_.is_divergent(step)) return std::nullopt;
  const std::optional<Form> distance = algebra_.multiply(algebra_.of(expressions_.counter(induction.loop)), step);
  if (!distance) return std::nullopt;
  return Algebra::add(read({induction.start, 0}, preheader(induction.loop), trust), *distance);
}

void Indices::note_use(nir_src* source) {
  nir_def* def = source->ssa;
  if (!is_arithmetic(def) || !def->divergent ||
      !is_inside(nir_src_get_block(source), innermost_loop(nir_def_block(def))))
    return;
  Use use{source};
  nir_instr* reader = nir_src_parent_instr(source);
  use.position = reader->type == nir_instr_type_phi ? use.block()->end_ip : reader->index;
  if (reader->type == nir_instr_type_alu) use.bits = bits_read(nir_instr_as_alu(reader), source);
  const bool is_address =
      reader->type == nir_instr_type_intrinsic && nir_get_io_offset_src(nir_instr_as_intrinsic(reader)) == source;
  if (is_address) describe_access(use, nir_instr_as_intrinsic(reader), context_.chip);
  // The passes for bytes and bit fields know better what to do with data.
  if (is_address || !reads_data_[def->index]) uses_.push_back(use);
}

bool Indices::has_conditions(const Use& use) const {
  return !entries_[use.source->ssa->index]->back()->is_right_in(use.bits);
}

Form Indices::form_for(const Use& use) {
  const Forms& forms = *entries_[use.source->ssa->index];
  const Trust trust = use.is_guarded                                                       ? Trust::AlignedStrides
                      : forms[static_cast<unsigned>(Trust::NoWrap)]->is_right_in(use.bits) ? Trust::NoWrap
                                                                                           : Trust::Nothing;
  return algebra_.truncate(*forms[static_cast<unsigned>(trust)], use.bits);
}

Expr Indices::expression_for(const Use& use) {
  const auto [known, is_new] =
      built_.try_emplace({use.source->ssa->index, use.bits, use.room, use.unit, use.is_guarded});
  if (!is_new) return known->second;
  Form form = form_for(use);
  // Siblings whose constants agree above the room share one register.
  const u32 offset =
      form.constant > INT32_MAX ? 0 : form.constant % std::bit_floor(use.room + use.unit) / use.unit * use.unit;
  form.constant -= offset;
  const Expr base = algebra_.build(form);
  return known->second = expressions_.add(base, expressions_.constant(offset));
}

}  // namespace halfwave::addresses
