// SPDX-License-Identifier: MIT
// What the decoders of the scalar, vector and memory encodings share.
#pragma once

#include <span>

#include "vgpu/chips.h"
#include "vgpu/isa/bits.h"
#include "vgpu/isa/instruction.h"
#include "vgpu/isa/operation.h"

namespace halfwave::vgpu {

// Source codes that name no register.
inline constexpr unsigned kDpp8Code = 233;
inline constexpr unsigned kDpp8FetchInactiveCode = 234;
inline constexpr unsigned kSdwaCode = 249;
inline constexpr unsigned kDppCode = 250;
inline constexpr unsigned kLiteralCode = 255;
inline constexpr unsigned kFirstVgprCode = 256;

class Decoder {
 public:
  Decoder(const Chip& for_chip, unsigned lanes, std::span<const u32> words)
      : chip(for_chip), gfx(for_chip.gfx), lanes_(lanes), words_(words) {}

  const Chip& chip;
  const Gfx gfx;
  Instruction out;

  // Makes a word part of the instruction. A literal follows the last word taken.
  u32 word(unsigned index);
  u32 literal();

  // Looks up the opcode, and returns its operation or a stand-in.
  const Operation& begin(Format format, unsigned number, Category category);
  void refuse(const char* reason);
  Instruction finish(u64 address);

  Operand source(unsigned code, Type type);
  Operand scalar(unsigned code, Type type) { return scalars(code, dwords_of(type), type); }
  Operand scalars(unsigned code, unsigned dwords, Type type = Type::Int32);
  Operand vector(unsigned index, Type type) { return vectors(index, dwords_of(type), type); }
  Operand vectors(unsigned index, unsigned dwords, Type type = Type::Int32);
  static Operand constant(u64 value, Type type = Type::Int32);

  // The codes of an a * b + K or a * K + b, from those of its two encoded sources.
  static std::array<unsigned, 3> place_literal(const Operation& operation, std::array<unsigned, 3> codes);

  unsigned lanes() const { return lanes_; }
  bool is_null(unsigned code) const { return gfx >= Gfx::V10 && code == (gfx >= Gfx::V11 ? 124 : 125); }

 private:
  unsigned dwords_of(Type type) const;

  unsigned lanes_;
  std::span<const u32> words_;
  bool has_literal_ = false;
};

void decode_scalar(Decoder& decoder);
void decode_vop(Decoder& decoder);
void decode_vop3(Decoder& decoder);
void decode_vop3p(Decoder& decoder);
void decode_vopd(Decoder& decoder);
void decode_smem(Decoder& decoder);
void decode_ds(Decoder& decoder);
void decode_buffer(Decoder& decoder);
void decode_flat(Decoder& decoder);
void decode_image(Decoder& decoder);

}  // namespace halfwave::vgpu
