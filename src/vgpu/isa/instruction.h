// SPDX-License-Identifier: MIT
// A decoded instruction. Encodings and generations end here: SDWA selects, op_sel and true16 all become
// a Select, and implicit operands such as VCC or an accumulator are spelled out.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "vgpu/isa/bits.h"
#include "vgpu/isa/register_set.h"

namespace halfwave::vgpu {

struct Access;
struct Instruction;
struct Operation;
struct Wave;

using Handler = void (*)(Wave&, const Instruction&);

enum class Format : u8 {
  Sop1,
  Sop2,
  Sopk,
  Sopc,
  Sopp,
  Smem,
  Vop1,
  Vop2,
  Vopc,
  Vop3,
  Vop3p,
  Vopd,
  Ds,
  Mubuf,
  Mtbuf,
  Flat,
  Global,
  Scratch,
  Mimg,
  Graphics,
};
inline constexpr unsigned kFormatCount = static_cast<unsigned>(Format::Graphics) + 1;

// The classes that a profile counts.
enum class Category : u8 { Valu, Salu, Smem, Vmem, Lds, Branch, Other };
inline constexpr unsigned kCategoryCount = static_cast<unsigned>(Category::Other) + 1;

// An operand's type decides its width, and what an inline constant or a literal means.
enum class Type : u8 { None, Mask, Int16, Int32, Uint64, Int64, Int128, Float16, Float32, Float64, PackedF16 };

constexpr unsigned width_of(Type type) {
  switch (type) {
    case Type::Int16:
    case Type::Float16: return 16;
    case Type::Uint64:
    case Type::Int64:
    case Type::Float64: return 64;
    case Type::Int128: return 128;
    default: return 32;
  }
}

constexpr bool is_float(Type type) { return type == Type::Float16 || type == Type::Float32 || type == Type::Float64; }

// Scalar registers, numbered as on GFX10. A write to null lands beyond them.
inline constexpr unsigned kFlatScratch = 102;  // Before GFX10
inline constexpr unsigned kVcc = 106;
inline constexpr unsigned kTrapTemporaries = 108;
inline constexpr unsigned kM0 = 124;
inline constexpr unsigned kExec = 126;
inline constexpr unsigned kScc = 128;
inline constexpr unsigned kNull = 129;

// The part of a dword that is read or written, and a source's modifiers.
struct Select {
  u8 offset = 0;
  u8 width = 32;
  bool sign_extend : 1 = false;
  bool abs : 1 = false;
  bool neg : 1 = false;
  bool preserve : 1 = false;  // A destination keeps its other bits.

  constexpr bool is_plain() const { return width == 32 && !abs && !neg; }
  constexpr void pick_half(bool high) {
    offset = high ? 16 : 0;
    width = 16;
  }
};

struct Operand {
  enum class Kind : u8 { None, Scalar, Vector, Constant };

  Kind kind = Kind::None;
  Type type = Type::None;
  u8 index = 0;
  u8 dwords = 0;
  Select select;
  Select high;    // What VOP3P reads for the result's upper half.
  u64 value = 0;  // Of a constant.

  constexpr explicit operator bool() const { return kind != Kind::None; }
};

struct Dpp {
  enum class Kind : u8 { None, Row, Eight };

  Kind kind = Kind::None;
  u8 row_mask = 0xf;
  u8 bank_mask = 0xf;
  bool bound_control = false;
  bool fetch_inactive = false;
  u32 control = 0;
};

// Where memory instructions keep their sources.
inline constexpr unsigned kAddress = 0;  // VGPRs
inline constexpr unsigned kData = 1;
inline constexpr unsigned kSecondData = 2;    // LDS
inline constexpr unsigned kScalarOffset = 2;  // Buffers and SMEM
inline constexpr unsigned kBase = 3;          // A descriptor or an address in SGPRs

// An image instruction has its data, sampler and descriptor at kData, kSampler and kBase.
inline constexpr unsigned kSampler = 2;

struct ImageFields {
  // Before GFX10 the descriptor's type says how many there are, so the list goes on to the most that any type needs.
  std::vector<u8> address_vgprs;
  u8 components = 0;            // dmask
  std::optional<u8> dimension;  // From GFX10, numbered like ImageType.
  bool has_layer = false;       // Before GFX10.
  bool is_unnormalized = false;
  bool has_16_bit_addresses = false;
  bool has_16_bit_gradients = false;
  bool has_16_bit_data = false;
  bool reports_residency = false;  // In one more VGPR.
  const Access* atomic = nullptr;
};

struct Instruction {
  Handler execute = nullptr;
  const Operation* operation = nullptr;
  RegisterSet touched;  // The registers that must not be waiting for a load.
  u16 vgpr_end = 0;     // One past the highest VGPR named.
  Category category = Category::Other;
  Format format = Format::Graphics;
  u8 dwords = 1;

  bool clamp = false;
  u8 output_scale = 0;   // omod
  u8 variant = 0;        // Modifier bits that the operation itself interprets.
  bool indexed = false;  // idxen
  bool offset_in_vgpr = false;
  i32 immediate = 0;
  Dpp dpp;

  Operand dst;
  Operand mask_dst;  // A comparison's result or a carry.
  std::array<Operand, 4> src;

  RegisterSet written;
  u64 address = 0;
  const Instruction* target = nullptr;  // Of a branch within the program.
  std::unique_ptr<Instruction> second;  // VOPD's Y half.
  std::unique_ptr<ImageFields> image;
  std::string_view name;
  const char* refusal = nullptr;  // Why executing this loses the device.

  u64 next_address() const { return address + 4 * dwords; }
  u64 branch_address() const { return next_address() + 4 * i64{static_cast<i16>(immediate)}; }
};

}  // namespace halfwave::vgpu
