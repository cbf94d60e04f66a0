// SPDX-License-Identifier: MIT

#include "compiler/nir/bytes.h"

#include <algorithm>

#include "compiler/analysis/known_bits.h"
#include "compiler/target/tuning.h"

namespace halfwave {
namespace {

constexpr unsigned kMaxDepth = 6;
constexpr std::uint32_t kOddBytes = 0xff00ff00, kEachByte = 0x01010101, kTopBits = 0x80808080;

using Bytes = std::array<Lane, 4>;

nir_def* word_constant(nir_builder* b, std::uint32_t value) { return nir_imm_int(b, static_cast<int>(value)); }

nir_def* packed(nir_builder* b, nir_op op, nir_def* x, nir_def* y) {
  nir_def* first = nir_unpack_32_2x16(b, x);
  nir_def* halves = nir_build_alu2(b, op, first, op == nir_op_ishl || op == nir_op_ushr ? y : nir_unpack_32_2x16(b, y));
  nir_def* low = nir_channel(b, halves, 0);
  return nir_pack_32_2x16_split(b, low, nir_channel(b, halves, 1));
}

nir_def* merge(nir_builder* b, nir_def* odd, nir_def* even) {
  return nir_bitfield_select(b, word_constant(b, kOddBytes), odd, even);
}

// How many instructions build_bytewise needs, or 0 if it cannot.
unsigned instruction_count(nir_op op) {
  switch (op) {
    case nir_op_iand:
    case nir_op_ior:
    case nir_op_ixor: return 1;
    case nir_op_ishl:
    case nir_op_ushr: return 2;
    case nir_op_iadd:
    case nir_op_isub: return 4;
    case nir_op_imul:
    case nir_op_imin:
    case nir_op_imax:
    case nir_op_umin:
    case nir_op_umax: return 5;
    default: return 0;
  }
}

Bytes sources(const Bytes& bytes, unsigned index) {
  return {bytes[0].source(index), bytes[1].source(index), bytes[2].source(index), bytes[3].source(index)};
}

bool are_constant(const Bytes& bytes) { return std::ranges::all_of(bytes, &Lane::is_constant); }

// The word that all four bytes are taken from.
std::optional<Lane> common_word(const Bytes& bytes) {
  const auto is_in_first = [&](Lane byte) { return byte.def == bytes[0].def; };
  if (bytes[0].op() != nir_op_unpack_32_4x8 || !std::ranges::all_of(bytes, is_in_first)) return std::nullopt;
  return Lane{bytes[0].def}.source(0);
}

std::uint32_t selector(const Bytes& bytes) {
  return bytes[0].component | bytes[1].component << 8 | bytes[2].component << 16 | bytes[3].component << 24;
}

constexpr std::uint32_t kInOrder = 0x03020100;

// The two 16-bit values whose bytes these are, in order.
std::optional<std::array<Lane, 2>> two_halves(const Bytes& bytes) {
  std::array<Lane, 2> halves;
  for (unsigned i = 0; i < bytes.size(); i++) {
    if (bytes[i].op() != nir_op_unpack_32_4x8 || bytes[i].component != i % 2) return std::nullopt;
    const Lane widened = Lane{bytes[i].def}.source(0);
    if ((widened.op() != nir_op_u2u32 && widened.op() != nir_op_i2i32) || widened.source(0).bits() != 16 ||
        (i % 2 == 1 && widened.source(0) != halves[i / 2]))
      return std::nullopt;
    halves[i / 2] = widened.source(0);
  }
  return halves;
}

std::uint32_t word_of(const Bytes& constants) {
  std::uint32_t value = 0;
  for (unsigned i = 0; i < constants.size(); i++) value |= (constants[i].as_uint() & 0xff) << (8 * i);
  return value;
}

std::uint32_t negated(std::uint32_t bytes) { return (kTopBits - (bytes & ~kTopBits)) ^ (~bytes & kTopBits); }

class ByteLowerer {
 public:
  explicit ByteLowerer(const PassContext& context) : context_(context), reads_(count_reads(context.impl)) {}

  bool visit(Lane pack) {
    const nir_alu_src& source = pack.alu()->src[0];
    Bytes bytes;
    for (unsigned i = 0; i < 4; i++) bytes[i] = Lane::of(source.src.ssa, source.swizzle[i]);
    const std::optional<int> saving = instructions_saved(bytes, 0);
    const bool computes = !are_constant(bytes) && !common_word(bytes) && !two_halves(bytes);
    const bool is_forced = computes && context_.settings.eager;
    if (!saving || (*saving <= 0 && !is_forced)) return false;

    context_.made(Rule::ByteVector, bytes[0].instr());
    nir_builder b = nir_builder_at(nir_before_instr(pack.instr()));
    nir_def_rewrite_uses(pack.def, build(&b, bytes));
    return true;
  }

 private:
  // For four bytes one at a time. From GFX10 on, 16-bit arithmetic has no SDWA form.
  int scalar_count(nir_op op) const {
    const bool has_sdwa_form =
        context_.chip.level < GFX10 || (op != nir_op_iadd && op != nir_op_isub && op != nir_op_imul);
    return context_.chip.has_sdwa() && has_sdwa_form ? tuning::kFourBytesBySdwa : tuning::kFourBytesUnpacked;
  }

  // Then the top bits of the constant can be added last, by an XOR, and the rest carries into no other byte.
  bool adds_constant_to_seven_bits(const Bytes& bytes) {
    return (bytes[0].op() == nir_op_iadd || bytes[0].op() == nir_op_isub) && are_constant(sources(bytes, 1)) &&
           std::ranges::all_of(sources(bytes, 0), [&](Lane byte) { return bits_.possible(byte) <= INT8_MAX; });
  }

  std::optional<int> instructions_saved(const Bytes& bytes, unsigned depth) {
    if (are_constant(bytes)) return 0;
    if (common_word(bytes)) return selector(bytes) == kInOrder ? 0 : -1;
    if (two_halves(bytes)) return -1;

    const nir_op op = bytes[0].op();
    const auto is_alike = [&](Lane byte) {
      return byte.op() == op && (reads_.at(byte) == 1 || context_.settings.eager);
    };
    if (depth == kMaxDepth || !instruction_count(op) || !std::ranges::all_of(bytes, is_alike)) return std::nullopt;
    const Bytes right = sources(bytes, 1);
    if (op == nir_op_ishl || op == nir_op_ushr) {
      const auto differs = [&](Lane count) { return count.as_uint() != right[0].as_uint(); };
      if (!are_constant(right) || std::ranges::any_of(right, differs)) return std::nullopt;
    }
    const std::optional<int> first = instructions_saved(sources(bytes, 0), depth + 1);
    const std::optional<int> second = instructions_saved(right, depth + 1);
    if (!first || !second) return std::nullopt;
    return *first + *second + scalar_count(op) -
           static_cast<int>(adds_constant_to_seven_bits(bytes) ? 2 : instruction_count(op));
  }

  nir_def* build(nir_builder* b, const Bytes& bytes) {
    if (are_constant(bytes)) return word_constant(b, word_of(bytes));
    if (const std::optional<Lane> word = common_word(bytes)) {
      nir_def* value = word->read(b);
      return selector(bytes) == kInOrder ? value
                                         : nir_byte_perm_amd(b, value, value, word_constant(b, selector(bytes)));
    }
    if (const std::optional<std::array<Lane, 2>> halves = two_halves(bytes)) {
      nir_def* low = (*halves)[0].read(b);
      return nir_pack_32_2x16_split(b, low, (*halves)[1].read(b));
    }
    nir_def* first = build(b, sources(bytes, 0));
    if (adds_constant_to_seven_bits(bytes)) {
      context_.made(Rule::SmallBytes, bytes[0].instr());
      const std::uint32_t constant = word_of(sources(bytes, 1));
      const std::uint32_t addend = bytes[0].op() == nir_op_iadd ? constant : negated(constant);
      nir_def* sum = nir_iadd_imm(b, first, addend & ~kTopBits);
      return addend & kTopBits ? nir_ixor(b, sum, word_constant(b, addend & kTopBits)) : sum;
    }
    return build_bytewise(b, bytes[0].op(), first, build(b, sources(bytes, 1)));
  }

  const PassContext& context_;
  LaneMap<unsigned> reads_;
  KnownBits bits_;
};

}  // namespace

nir_def* build_bytewise(nir_builder* b, nir_op op, nir_def* x, nir_def* y) {
  assert(instruction_count(op) > 0 && x->bit_size == 32 && y->bit_size == 32);
  switch (op) {
    case nir_op_iand:
    case nir_op_ior:
    case nir_op_ixor: return nir_build_alu2(b, op, x, y);
    case nir_op_ishl:
    case nir_op_ushr: {
      const unsigned count = Lane::of(y).as_uint() % 8;
      const unsigned kept = op == nir_op_ishl ? 0xff << count & 0xff : 0xff >> count;
      return nir_iand_imm(b, nir_build_alu2(b, op, x, word_constant(b, count)), kept * kEachByte);
    }
    case nir_op_iadd:
    case nir_op_isub: {
      // With nothing to add to an even byte, nothing carries into the odd one.
      nir_def* odd = packed(b, op, x, nir_iand_imm(b, y, kOddBytes));
      return merge(b, odd, packed(b, op, x, y));
    }
    case nir_op_imul: {
      nir_def* odd_x = nir_iand_imm(b, x, kOddBytes);
      nir_def* odd = packed(b, op, odd_x, packed(b, nir_op_ushr, y, word_constant(b, 8)));
      return merge(b, odd, packed(b, op, x, y));
    }
    default: {
      // The high byte of a 16-bit minimum or maximum does not depend on the low ones.
      constexpr std::uint32_t kHighBytesInterleaved = 0x07030501;
      nir_def* even_x = packed(b, nir_op_ishl, x, word_constant(b, 8));
      nir_def* even = packed(b, op, even_x, packed(b, nir_op_ishl, y, word_constant(b, 8)));
      nir_def* odd = packed(b, op, x, y);
      return nir_byte_perm_amd(b, odd, even, word_constant(b, kHighBytesInterleaved));
    }
  }
}

bool lower_byte_vectors(const PassContext& context) {
  std::vector<Lane> packs;
  for_each_alu_lane(context.impl, [&](Lane lane) {
    if (lane.op() == nir_op_pack_32_4x8) packs.push_back(lane);
  });
  if (packs.empty() || !context.chip.has_packed_math()) return false;

  nir_metadata_require(context.impl, nir_metadata_divergence);
  ByteLowerer lowerer(context);
  bool progress = false;
  for (const Lane pack : packs) progress |= pack.def->divergent && lowerer.visit(pack);
  return progress;
}

}  // namespace halfwave
