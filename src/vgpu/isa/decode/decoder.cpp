// SPDX-License-Identifier: MIT
#include "vgpu/isa/decode/decoder.h"

#include <algorithm>
#include <optional>

#include "vgpu/isa/decode/opcodes.h"
#include "vgpu/isa/decode/rules.h"
#include "vgpu/isa/fault.h"

namespace halfwave::vgpu {
namespace {

// Its sources let the decoder find a literal, and so the instruction's length.
constexpr Operation kUnimplemented = {.result = Type::Int32, .sources = {Type::Int32, Type::Int32, Type::Int32}};

struct InlineFloat {
  u16 f16;
  u32 f32;
  u64 f64;
};

// 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1 / (2 pi)
constexpr unsigned kFirstFloatCode = 240;
constexpr std::array<InlineFloat, 9> kInlineFloats = {{
    {0x3800, 0x3f000000, 0x3fe0000000000000},
    {0xb800, 0xbf000000, 0xbfe0000000000000},
    {0x3c00, 0x3f800000, 0x3ff0000000000000},
    {0xbc00, 0xbf800000, 0xbff0000000000000},
    {0x4000, 0x40000000, 0x4000000000000000},
    {0xc000, 0xc0000000, 0xc000000000000000},
    {0x4400, 0x40800000, 0x4010000000000000},
    {0xc400, 0xc0800000, 0xc010000000000000},
    {0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
}};

// Constants are never narrower than 32 bits, and 16-bit integer operations see the f32 patterns.
std::optional<u64> inline_constant(unsigned code, Type type, unsigned dwords) {
  if (code >= 128 && code <= 192) return code - 128;
  if (code > 192 && code <= 208) return (u64{192} - code) & low_mask(32 * dwords);
  if (code < kFirstFloatCode || code >= kFirstFloatCode + kInlineFloats.size()) return std::nullopt;
  const InlineFloat& value = kInlineFloats[code - kFirstFloatCode];
  if (type == Type::Float16 || type == Type::PackedF16) return value.f16;
  return dwords == 1 ? value.f32 : value.f64;
}

u64 widen_literal(u32 literal, Type type) {
  if (type == Type::Float64) return join(0, literal);
  return type == Type::Int64 ? sign_extend(literal, 32) : literal;
}

void insert(RegisterSet& set, const Operand& operand) {
  const bool is_vector = operand.kind == Operand::Kind::Vector;
  if (!is_vector && (operand.kind != Operand::Kind::Scalar || operand.index >= kScalarCount)) return;
  for (unsigned i = 0; i < operand.dwords; ++i) set.insert((is_vector ? 0 : kVectorCount) + operand.index + i);
}

void note_registers(Instruction& whole, const Instruction& part) {
  const auto note = [&](RegisterSet& set, const Operand& operand) {
    insert(set, operand);
    if (operand.kind != Operand::Kind::Vector) return;
    whole.vgpr_end = std::max<unsigned>(whole.vgpr_end, operand.index + operand.dwords);
  };
  note(whole.written, part.dst);
  // Vector loads return in order, so one may overwrite another's destination.
  if (part.category != Category::Vmem && part.category != Category::Lds) note(whole.touched, part.dst);
  note(whole.touched, part.mask_dst);
  for (const Operand& source : part.src) note(whole.touched, source);
}

}  // namespace

u32 Decoder::word(unsigned index) {
  out.dwords = std::max<unsigned>(out.dwords, index + 1);
  if (index < words_.size()) return words_[index];
  refuse("the instruction runs into unmapped memory");
  return 0;
}

u32 Decoder::literal() {
  const u32 value = word(out.dwords - has_literal_);
  has_literal_ = true;
  return value;
}

const Operation& Decoder::begin(Format format, unsigned number, Category category) {
  const Opcode opcode = find_opcode(chip, format, number);
  out.format = format;
  out.category = category;
  out.name = opcode.name;
  out.operation = opcode.operation ? opcode.operation : &kUnimplemented;
  if (!opcode.operation) refuse(opcode.name.empty() ? "unknown instruction" : "this instruction is not implemented");
  return *out.operation;
}

void Decoder::refuse(const char* reason) {
  if (!out.refusal) out.refusal = reason;
}

Instruction Decoder::finish(u64 address) {
  out.address = address;
  if (!out.operation) out.operation = &kUnimplemented;
  if (out.name.empty()) out.immediate = word(0);
  if (!out.refusal) out.refusal = why_illegal(out, gfx, lanes_, has_literal_);
  if (out.refusal) {
    out.execute = [](Wave&, const Instruction& refused) { throw Fault("{}", refused.refusal); };
    return std::move(out);
  }
  if (!out.execute) out.execute = out.operation->execute;
  note_registers(out, out);
  if (out.second) note_registers(out, *out.second);
  return std::move(out);
}

unsigned Decoder::dwords_of(Type type) const {
  if (type == Type::None) return 0;
  return type == Type::Mask ? lanes_ / 32 : (width_of(type) + 31) / 32;
}

Operand Decoder::constant(u64 value, Type type) {
  Operand operand;
  operand.kind = Operand::Kind::Constant;
  operand.type = type;
  operand.value = value;
  return operand;
}

Operand Decoder::vectors(unsigned index, unsigned dwords, Type type) {
  Operand operand;
  if (dwords == 0) return operand;
  if (index + dwords > kVectorCount) refuse("an operand runs past the last VGPR");
  operand.kind = Operand::Kind::Vector;
  operand.type = type;
  operand.index = index;
  operand.dwords = dwords;
  return operand;
}

Operand Decoder::scalars(unsigned code, unsigned dwords, Type type) {
  if (dwords == 0) return {};
  if (code + dwords > kScalarCount) refuse("an operand runs past the last SGPR");
  if (gfx < Gfx::V10 && code == 125) refuse("an operand names a reserved register");
  Operand operand = vectors(code, dwords, type);
  operand.kind = Operand::Kind::Scalar;
  // GFX11 swapped the codes of M0 and null.
  if (gfx >= Gfx::V11 && code == 125) operand.index = kM0;
  if (is_null(code)) operand.index = kNull;
  return operand;
}

Operand Decoder::source(unsigned code, Type type) {
  constexpr unsigned kSccCode = 253;
  if (type == Type::None) return {};
  if (code >= kFirstVgprCode) {
    if (type == Type::Mask) refuse("a lane mask cannot be a VGPR");
    return vector(code - kFirstVgprCode, type);
  }
  if (type == Type::Int128) refuse("a 128-bit source must be in VGPRs");
  if (is_null(code)) return constant(0, type);
  if (code < kScalarCount) return scalar(code, type);
  if (code == kLiteralCode) return constant(widen_literal(literal(), type), type);
  if (code == kSccCode) {
    Operand scc = scalars(0, 1, type);
    scc.index = kScc;
    return scc;
  }
  const std::optional<u64> value = inline_constant(code, type, dwords_of(type));
  if (!value) refuse("a source names a special register that is not implemented");
  return constant(value.value_or(0), type);
}

std::array<unsigned, 3> Decoder::place_literal(const Operation& operation, std::array<unsigned, 3> codes) {
  if (operation.has(kLiteralAddend)) return {codes[0], codes[1], kLiteralCode};
  if (operation.has(kLiteralFactor)) return {codes[0], kLiteralCode, codes[1]};
  return codes;
}

}  // namespace halfwave::vgpu
