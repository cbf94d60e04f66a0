// SPDX-License-Identifier: MIT
// Tells the encodings apart by their top bits.
#include "vgpu/isa/decode/decode.h"

#include "vgpu/isa/decode/decoder.h"

namespace halfwave::vgpu {
namespace {

template <unsigned Dwords>
void decode_graphics(Decoder& decoder) {
  decoder.word(Dwords - 1);
  decoder.refuse("exports and interpolation are not supported");
}

void decode_unknown(Decoder& decoder) { decoder.refuse("unknown instruction"); }

using Decode = void (*)(Decoder&);

Decode gcn_encoding(u32 word) {
  switch (bits(word, 31, 26)) {
    case 0x30: return decode_smem;
    case 0x31: return decode_graphics<2>;
    case 0x34: return bits(word, 25, 23) == 7 ? decode_vop3p : decode_vop3;
    case 0x35: return decode_graphics<1>;
    case 0x36: return decode_ds;
    case 0x37: return decode_flat;
    case 0x38:
    case 0x3a: return decode_buffer;
    case 0x3c: return decode_image;
    default: return decode_unknown;
  }
}

Decode rdna_encoding(Gfx gfx, u32 word) {
  const bool gfx12 = gfx >= Gfx::V12;
  switch (bits(word, 31, 26)) {
    case 0x32: return gfx >= Gfx::V11 ? decode_vopd : decode_graphics<1>;
    case 0x33: return bit(word, 25) ? decode_graphics<1> : bit(word, 24) ? decode_graphics<2> : decode_vop3p;
    case 0x35: return decode_vop3;
    case 0x36: return decode_ds;
    case 0x3d: return decode_smem;
    case 0x3e: return decode_graphics<2>;
    case 0x37: return gfx12 ? decode_unknown : decode_flat;
    case 0x38:
    case 0x3a: return gfx12 ? decode_unknown : decode_buffer;
    case 0x3c: return gfx12 ? decode_unknown : decode_image;
    case 0x31: return gfx12 ? decode_buffer : decode_unknown;
    case 0x34:
    case 0x39: return gfx12 ? decode_image : decode_unknown;
    case 0x3b: return gfx12 ? decode_flat : decode_unknown;
    default: return decode_unknown;
  }
}

Decode encoding(Gfx gfx, u32 word) {
  if (!bit(word, 31)) return decode_vop;
  if (!bit(word, 30)) return decode_scalar;
  return gfx >= Gfx::V10 ? rdna_encoding(gfx, word) : gcn_encoding(word);
}

}  // namespace

Instruction decode(const Chip& chip, unsigned lanes, u64 address, std::span<const u32> words) {
  Decoder decoder(chip, lanes, words);
  encoding(chip.gfx, decoder.word(0))(decoder);
  return decoder.finish(address);
}

}  // namespace halfwave::vgpu
