// SPDX-License-Identifier: MIT
// VOP1, VOP2, VOPC, VOP3, VOP3P and VOPD, with their SDWA and DPP extensions.
#include <algorithm>
#include <utility>

#include "vgpu/isa/decode/decoder.h"
#include "vgpu/isa/decode/opcodes.h"
#include "vgpu/isa/execute/vector_alu.h"

namespace halfwave::vgpu {
namespace {

using Codes = std::array<unsigned, 3>;

constexpr unsigned kTrue16HighHalf = 0x80;

bool is_16_bit(Type type) { return width_of(type) == 16; }

// If the first source announces DPP, takes the extra word and returns it. Its low byte is the real source.
u32 take_dpp(Decoder& decoder, unsigned word_index, Codes& codes) {
  const unsigned code = codes[0];
  const bool is_dpp8 = decoder.gfx >= Gfx::V10 && (code == kDpp8Code || code == kDpp8FetchInactiveCode);
  if (code != kDppCode && !is_dpp8) return 0;
  const u32 word = decoder.word(word_index);
  Dpp& dpp = decoder.out.dpp;
  if (is_dpp8) {
    dpp.kind = Dpp::Kind::Eight;
    dpp.fetch_inactive = code == kDpp8FetchInactiveCode;
    dpp.control = bits(word, 31, 8);
  } else {
    dpp.kind = Dpp::Kind::Row;
    dpp.control = bits(word, 16, 8);
    dpp.fetch_inactive = decoder.gfx >= Gfx::V10 && bit(word, 18);
    dpp.bound_control = bit(word, 19);
    dpp.bank_mask = bits(word, 27, 24);
    dpp.row_mask = bits(word, 31, 28);
  }
  if (!can_permute(*decoder.out.operation)) decoder.refuse("this instruction cannot use DPP");
  codes[0] = kFirstVgprCode + bits(word, 7, 0);
  return word;
}

// GFX8 zeroes the other half of a 16-bit result, and GFX10 keeps it. GFX9 keeps it for multiply-adds and
// for the opcodes that exist only as VOP3, bar the legacy ones.
bool keeps_other_half(const Decoder& decoder) {
  const Operation& operation = *decoder.out.operation;
  if (decoder.gfx != Gfx::V9) return decoder.gfx > Gfx::V9;
  if (operation.has(kZeroesHighHalf)) return false;
  return decoder.out.format >= Format::Vop3 || operation.has(kAccumulates | kLiteralAddend | kLiteralFactor);
}

void set_destination(Decoder& decoder, unsigned index, bool high_half) {
  const Operation& operation = *decoder.out.operation;
  Operand& dst = decoder.out.dst;
  if (operation.has(kScalarResult)) {
    dst = decoder.scalar(index, operation.result);
    return;
  }
  dst = decoder.vector(index, operation.result);
  if (!is_16_bit(operation.result)) return;
  dst.select.pick_half(high_half);
  dst.select.preserve = keeps_other_half(decoder);
}

// Call after set_destination.
void set_sources(Decoder& decoder, const Codes& codes, unsigned high_halves) {
  Instruction& out = decoder.out;
  const Operation& operation = *out.operation;
  for (unsigned i = 0; i < operation.source_count(); ++i) {
    const bool is_accumulator = operation.has(kAccumulates) && i == operation.source_count() - 1;
    out.src[i] = decoder.source(is_accumulator ? kFirstVgprCode + out.dst.index : codes[i], operation.sources[i]);
    const bool high = is_accumulator ? out.dst.select.offset != 0 : bit(high_halves, i);
    if (high && is_16_bit(operation.sources[i])) out.src[i].select.pick_half(true);
  }
}

void set_modifiers(Decoder& decoder, unsigned abs, unsigned neg) {
  Instruction& out = decoder.out;
  for (unsigned i = 0; i < 3; ++i) {
    Operand& source = out.src[i];
    source.select.abs = bit(abs, i);
    source.select.neg = bit(neg, i);
    const bool has_sign = is_float(source.type) || source.type == Type::PackedF16 || out.operation->has(kMovesFloats);
    if (source && bit(abs | neg, i) && !has_sign) decoder.refuse("abs and neg need a float source");
  }
}

void set_mask_destination(Decoder& decoder, unsigned code) {
  const Operation& operation = *decoder.out.operation;
  // Before GFX10, v_cmpx writes its SGPRs as well as EXEC.
  if (!operation.has(kWritesMask) || (operation.has(kWritesExec) && decoder.gfx >= Gfx::V10)) return;
  decoder.out.mask_dst = decoder.scalar(code, Type::Mask);
}

void set_output_modifiers(Decoder& decoder, bool clamp, unsigned scale) {
  const Operation& operation = *decoder.out.operation;
  decoder.out.clamp = clamp;
  decoder.out.output_scale = scale;
  // On a comparison, clamp only asks for exceptions.
  const bool can_clamp = is_float(operation.result) || operation.has(kSaturates) || decoder.out.format == Format::Vopc;
  if (clamp && !can_clamp) decoder.refuse("clamp is not implemented for this instruction");
  if (scale != 0 && !is_float(operation.result)) decoder.refuse("omod needs a float result");
}

// Gives each source of a packed operation the halves that it supplies.
void set_halves(Instruction& out, unsigned low_from_high, unsigned high_from_high) {
  for (unsigned i = 0; i < out.operation->source_count(); ++i) {
    if (!is_16_bit(out.src[i].type) && out.src[i].type != Type::PackedF16) continue;
    out.src[i].select.pick_half(bit(low_from_high, i));
    out.src[i].high.pick_half(bit(high_from_high, i));
  }
  if (out.operation->has(kPacked)) out.dst.select = {};
}

void splat_inline_constant(Operand& source, unsigned code) {
  if (source.kind == Operand::Kind::Constant && code != kLiteralCode) {
    source.value = join_halves(source.value, source.value);
  }
}

void set_sdwa_select(Decoder& decoder, Select& select, unsigned code) {
  if (code > 6) decoder.refuse("invalid SDWA select");
  select.width = code < 4 ? 8 : code < 6 ? 16 : 32;
  select.offset = select.width == 32 ? 0 : select.width * (code % 4);
}

void decode_sdwa(Decoder& decoder, Codes codes, unsigned dst) {
  const u32 word = decoder.word(1);
  Instruction& out = decoder.out;
  const Operation& operation = *out.operation;
  if (!can_permute(operation) || width_of(operation.result) > 32) decoder.refuse("this instruction cannot use SDWA");
  codes[0] = bits(word, 7, 0) + (bit(word, 23) ? 0 : kFirstVgprCode);
  if (bit(word, 31)) codes[1] -= kFirstVgprCode;
  if (std::ranges::count(codes, kLiteralCode) != 0) decoder.refuse("SDWA has no literals");
  set_destination(decoder, dst, false);
  set_sources(decoder, codes, 0);
  for (unsigned i = 0; i < 2 && i < operation.source_count(); ++i) {
    const u32 field = word >> (16 + 8 * i);
    Select& select = out.src[i].select;
    set_sdwa_select(decoder, select, bits(field, 2, 0));
    select.sign_extend = bit(field, 3);
  }
  set_modifiers(decoder, bit(word, 21) | bit(word, 29) << 1, bit(word, 20) | bit(word, 28) << 1);
  if (out.format == Format::Vopc) {
    set_mask_destination(decoder, decoder.gfx >= Gfx::V9 && bit(word, 15) ? bits(word, 14, 8) : kVcc);
    out.clamp = decoder.gfx == Gfx::V8 && bit(word, 13);
    return;
  }
  set_mask_destination(decoder, kVcc);
  set_sdwa_select(decoder, out.dst.select, bits(word, 10, 8));
  if (bits(word, 12, 11) == 3) decoder.refuse("invalid SDWA dst_unused");
  out.dst.select.sign_extend = bits(word, 12, 11) == 1;
  out.dst.select.preserve = bits(word, 12, 11) == 2;
  set_output_modifiers(decoder, bit(word, 13), bits(word, 15, 14));
}

// From GFX11 the short encodings reach 128 VGPRs with a 16-bit operand, and the top bit picks the half.
bool take_true16_half(const Decoder& decoder, unsigned& code, Type type) {
  if (decoder.gfx < Gfx::V11 || !is_16_bit(type) || decoder.out.operation->has(kPacked)) return false;
  const bool high = (code & kTrue16HighHalf) != 0;
  code &= ~kTrue16HighHalf;
  return high;
}

// VOP3 numbers the opcodes of the short encodings in blocks, around its own.
const Operation& begin_vop3(Decoder& decoder, unsigned number) {
  const unsigned first_vop1 = decoder.gfx >= Gfx::V10 ? 0x180 : 0x140;
  if (find_opcode(decoder.chip, Format::Vop3, number).name.empty()) {
    if (number < 0x100) return decoder.begin(Format::Vopc, number, Category::Valu);
    if (number < 0x140) return decoder.begin(Format::Vop2, number - 0x100, Category::Valu);
    if (number - first_vop1 < 0x80) return decoder.begin(Format::Vop1, number - first_vop1, Category::Valu);
  }
  return decoder.begin(Format::Vop3, number, Category::Valu);
}

Codes take_long_sources(Decoder& decoder) {
  const u32 word = decoder.word(1);
  Codes codes = {bits(word, 8, 0), bits(word, 17, 9), bits(word, 26, 18)};
  if (decoder.gfx >= Gfx::V11) take_dpp(decoder, 2, codes);
  if (decoder.gfx < Gfx::V10 && std::ranges::count(codes, kLiteralCode) != 0)
    decoder.refuse("this chip has no literals in VOP3");
  return codes;
}

// op_sel_hi says which sources are f16, op_sel picks their half, and neg_hi means abs.
void set_mixed_sources(Decoder& decoder, const Codes& codes, unsigned high_halves, unsigned f16_sources) {
  for (unsigned i = 0; i < 3; ++i) {
    Operand& source = decoder.out.src[i];
    source = decoder.source(codes[i], bit(f16_sources, i) ? Type::Float16 : Type::Float32);
    if (bit(f16_sources, i)) source.select.pick_half(bit(high_halves, i));
  }
}

// neg and neg_hi negate the even and the odd factors. For C, neg_hi means abs.
void decode_matrix(Decoder& decoder, unsigned op_sel, unsigned neg, unsigned neg_hi) {
  constexpr unsigned kElements = 256;
  const u32 word = decoder.word(0);
  const u32 second = decoder.word(1);
  Instruction& out = decoder.out;
  const Operation& operation = *out.operation;
  const bool gfx11 = decoder.gfx < Gfx::V12;
  const unsigned width = width_of(operation.result);
  const unsigned factor_dwords = (gfx11 ? 16 : kElements / decoder.lanes()) * operation.access.bytes / 4;
  const unsigned sum_dwords = kElements / decoder.lanes() * (gfx11 ? 32 : width) / 32;

  for (unsigned i = 0; i < 2; ++i) {
    const unsigned code = bits(second, 9 * i + 8, 9 * i);
    if (code < kFirstVgprCode) decoder.refuse("a matrix must be in VGPRs");
    out.src[i] = decoder.vectors(code % kFirstVgprCode, factor_dwords);
    out.src[i].select.neg = bit(neg, i);
    out.src[i].high.neg = bit(neg_hi, i);
  }
  Operand& c = out.src[2];
  const unsigned code = bits(second, 26, 18);
  c = code >= kFirstVgprCode ? decoder.vectors(code - kFirstVgprCode, sum_dwords)
                             : decoder.source(code, operation.result);
  if (c.kind == Operand::Kind::Scalar || code == kLiteralCode)
    decoder.refuse("C must be in VGPRs, or an inline constant");
  const bool is_bf16 = operation.result == Type::Int16;
  if (is_bf16) c.value >>= 16;
  out.dst = decoder.vectors(bits(word, 7, 0), sum_dwords);
  if (width == 16) {
    c.select.pick_half(bit(op_sel, 2));
    out.dst.select.pick_half(bit(op_sel, 2));
  }
  c.select.neg = bit(neg, 2);
  c.select.abs = bit(neg_hi, 2);

  out.clamp = bit(word, 15);
  const unsigned may_negate = operation.access.bytes == 2 ? 0b111 : operation.has(kSaturates) ? 0 : 0b100;
  const unsigned may_select = gfx11 && width == 16 && code >= kFirstVgprCode ? 0b100 : 0;
  if (((neg | neg_hi) & ~may_negate) != 0 || (op_sel & ~may_select) != 0 || bit(out.variant, 2) ||
      (out.clamp && !operation.has(kSaturates))) {
    decoder.refuse("this modifier is not implemented for WMMA");
  }
}

void decode_dual_half(Decoder& decoder, unsigned number, unsigned dst, u32 sources) {
  const Operation& operation = decoder.begin(Format::Vopd, number, Category::Valu);
  const Codes codes = {bits(sources, 8, 0), kFirstVgprCode + bits(sources, 16, 9), kVcc};
  set_destination(decoder, dst, false);
  set_sources(decoder, Decoder::place_literal(operation, codes), 0);
  if (operation.sources[0] == Type::PackedF16) splat_inline_constant(decoder.out.src[0], codes[0]);
}

}  // namespace

void decode_vop(Decoder& decoder) {
  const u32 word = decoder.word(0);
  const unsigned top = bits(word, 30, 25);
  const Operation& operation = top == 0x3f   ? decoder.begin(Format::Vop1, bits(word, 16, 9), Category::Valu)
                               : top == 0x3e ? decoder.begin(Format::Vopc, bits(word, 24, 17), Category::Valu)
                                             : decoder.begin(Format::Vop2, top, Category::Valu);
  Instruction& out = decoder.out;
  unsigned dst = bits(word, 24, 17);
  Codes codes = {bits(word, 8, 0), kFirstVgprCode + bits(word, 16, 9), kVcc};
  if (codes[0] == kSdwaCode && decoder.gfx < Gfx::V11) return decode_sdwa(decoder, codes, dst);

  const u32 dpp_word = take_dpp(decoder, 1, codes);
  codes = Decoder::place_literal(operation, codes);
  unsigned high_halves = 0;
  for (unsigned i = 0; i < 3; ++i) {
    if (codes[i] >= kFirstVgprCode) high_halves |= take_true16_half(decoder, codes[i], operation.sources[i]) << i;
  }
  const bool high_dst = take_true16_half(decoder, dst, operation.result);
  set_destination(decoder, dst, high_dst);
  set_mask_destination(decoder, kVcc);
  set_sources(decoder, codes, high_halves);
  if (out.dpp.kind == Dpp::Kind::Row) {
    set_modifiers(decoder, bit(dpp_word, 21) | bit(dpp_word, 23) << 1, bit(dpp_word, 20) | bit(dpp_word, 22) << 1);
  }
  if (operation.has(kPacked)) {
    if (out.dpp.kind == Dpp::Kind::Row && bits(dpp_word, 23, 20) != 0)
      decoder.refuse("DPP cannot negate packed sources");
    set_halves(out, 0b000, 0b111);
    if (decoder.gfx >= Gfx::V11) splat_inline_constant(out.src[0], codes[0]);
  }
}

void decode_vop3(Decoder& decoder) {
  const u32 word = decoder.word(0);
  const u32 second = decoder.word(1);
  const Operation& operation = begin_vop3(decoder, bits(word, 25, 16));
  Instruction& out = decoder.out;
  if (operation.has(kLiteralAddend | kLiteralFactor | kPacked)) decoder.refuse("this instruction has no VOP3 form");

  // A carry's SGPRs take the place of abs and op_sel.
  const bool has_carry = operation.has(kWritesMask) && out.format != Format::Vopc;
  const bool has_op_sel = !has_carry && decoder.gfx >= Gfx::V9;
  unsigned op_sel = has_op_sel ? bits(word, 14, 11) : 0;
  if (operation.has(kOpSelIsVariant)) out.variant = std::exchange(op_sel, op_sel & ~3) & 3;
  for (const unsigned i : SetBits(op_sel)) {
    if (!is_16_bit(i == 3 ? operation.result : operation.sources[i])) decoder.refuse("op_sel needs a 16-bit operand");
  }
  if (op_sel != 0 && decoder.gfx == Gfx::V9 && (out.format != Format::Vop3 || operation.has(kZeroesHighHalf))) {
    decoder.refuse("this instruction has no op_sel on GFX9");
  }

  const Codes codes = take_long_sources(decoder);
  set_destination(decoder, bits(word, 7, 0), bit(op_sel, 3));
  set_mask_destination(decoder, has_carry ? bits(word, 14, 8) : bits(word, 7, 0));
  set_sources(decoder, codes, op_sel);
  set_modifiers(decoder, has_carry ? 0 : bits(word, 10, 8), bits(second, 31, 29));
  set_output_modifiers(decoder, bit(word, 15), bits(second, 28, 27));
  for (unsigned i = 0; i < 2; ++i) {
    if (operation.sources[i] == Type::PackedF16) splat_inline_constant(out.src[i], codes[i]);
  }
}

void decode_vop3p(Decoder& decoder) {
  const u32 word = decoder.word(0);
  const u32 second = decoder.word(1);
  const Operation& operation = decoder.begin(Format::Vop3p, bits(word, 22, 16), Category::Valu);
  Instruction& out = decoder.out;
  const unsigned op_sel = bits(word, 13, 11);
  const unsigned op_sel_hi = bits(second, 28, 27) | bit(word, 14) << 2;
  const unsigned neg_hi = bits(word, 10, 8);
  unsigned neg = bits(second, 31, 29);
  if (operation.has(kNegIsVariant)) out.variant = std::exchange(neg, 0);
  if (operation.has(kMatrix)) return decode_matrix(decoder, op_sel, neg, neg_hi);

  const Codes codes = take_long_sources(decoder);
  set_destination(decoder, bits(word, 7, 0), operation.has(kWritesHighHalf));
  set_output_modifiers(decoder, bit(word, 15), 0);
  if (operation.has(kMixed)) {
    set_mixed_sources(decoder, codes, op_sel, op_sel_hi);
    set_modifiers(decoder, neg_hi, neg);
    return;
  }
  set_sources(decoder, codes, 0);
  set_halves(out, op_sel, op_sel_hi);
  set_modifiers(decoder, 0, neg);
  for (unsigned i = 0; i < 3; ++i) out.src[i].high.neg = bit(neg_hi, i);
  const bool has_halves = operation.has(kPacked) || operation.sources[0] == Type::PackedF16;
  if (!has_halves && (bits(op_sel, 1, 0) != 0 || bits(op_sel_hi, 1, 0) != 3 || bits(neg | neg_hi, 1, 0) != 0)) {
    decoder.refuse("op_sel and neg are not implemented for this instruction");
  }
}

void decode_vopd(Decoder& decoder) {
  const u32 word = decoder.word(0);
  const u32 second = decoder.word(1);
  const unsigned x_dst = bits(second, 31, 24);
  // The two destinations differ in their lowest bit, so Y's is not encoded.
  decode_dual_half(decoder, bits(word, 21, 17), bits(second, 23, 17) << 1 | !bit(x_dst, 0), second);
  auto y = std::make_unique<Instruction>(std::move(decoder.out));
  decoder.out = {};
  decoder.out.dwords = y->dwords;
  decoder.out.refusal = y->refusal;
  decode_dual_half(decoder, bits(word, 25, 22), x_dst, word);
  decoder.out.second = std::move(y);
  decoder.out.execute = vector_handlers().dual;
}

}  // namespace halfwave::vgpu
