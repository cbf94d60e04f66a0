// SPDX-License-Identifier: MIT
// SOP1, SOP2, SOPC, SOPK and SOPP.
#include "vgpu/isa/decode/decoder.h"

namespace halfwave::vgpu {
namespace {

void decode_alu(Decoder& decoder, Format format, unsigned number) {
  const u32 word = decoder.word(0);
  const Operation& operation = decoder.begin(format, number, Category::Salu);
  Instruction& out = decoder.out;
  const unsigned dst = bits(word, 22, 16);
  if (format != Format::Sopc) out.dst = decoder.scalar(dst, operation.result);

  const std::array codes = Decoder::place_literal(operation, {bits(word, 7, 0), bits(word, 15, 8), 0});
  const unsigned count = operation.execute || format != Format::Sop1 ? operation.source_count() : 1;
  for (unsigned i = 0; i < count; ++i) {
    const bool is_accumulator = operation.has(kAccumulates) && i == count - 1;
    out.src[i] = decoder.source(is_accumulator ? dst : codes[i], operation.sources[i]);
  }
  if (format == Format::Sop1 && operation.has(kUnsignedImmediate)) out.immediate = codes[0];
  if (operation.has(kReadsHighHalf)) out.src[0].select.pick_half(true);
}

// The register is the destination, the first of two sources, or both. The immediate is the last source.
void decode_sopk(Decoder& decoder, u32 word) {
  const Operation& operation = decoder.begin(Format::Sopk, bits(word, 27, 23), Category::Salu);
  Instruction& out = decoder.out;
  if (!operation.execute) return;
  if (out.name.starts_with("s_waitcnt")) out.category = Category::Other;
  out.dst = decoder.scalar(bits(word, 22, 16), operation.result);
  const unsigned count = operation.source_count();
  if (count == 2)
    out.src[0] = decoder.source(operation.has(kLiteralAddend) ? kLiteralCode : bits(word, 22, 16), Type::Int32);
  const u32 immediate = operation.has(kUnsignedImmediate) ? bits(word, 15, 0) : sign_extend(word, 16);
  out.src[count - 1] = Decoder::constant(immediate);
}

void decode_sopp(Decoder& decoder, u32 word) {
  const Operation& operation = decoder.begin(Format::Sopp, bits(word, 22, 16), Category::Other);
  Instruction& out = decoder.out;
  out.immediate = bits(word, 15, 0);
  if (operation.has(kBranches)) out.category = Category::Branch;
  if (operation.sources[0] == Type::Mask) out.src[0] = decoder.scalar(operation.parameter, Type::Mask);
}

}  // namespace

void decode_scalar(Decoder& decoder) {
  const u32 word = decoder.word(0);
  switch (bits(word, 29, 23)) {
    case 0x7d: return decode_alu(decoder, Format::Sop1, bits(word, 15, 8));
    case 0x7e: return decode_alu(decoder, Format::Sopc, bits(word, 22, 16));
    case 0x7f: return decode_sopp(decoder, word);
    default: break;
  }
  if (bits(word, 29, 28) == 3) return decode_sopk(decoder, word);
  decode_alu(decoder, Format::Sop2, bits(word, 29, 23));
}

}  // namespace halfwave::vgpu
