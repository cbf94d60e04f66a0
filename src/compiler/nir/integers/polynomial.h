// SPDX-License-Identifier: MIT
// The normal form of an integer: a sum of bit fields, of their products and of their distances, modulo 2^bits.

#pragma once

#include <vector>

#include "compiler/analysis/ranges.h"
#include "compiler/nir_pass.h"

namespace halfwave::integers {

// Some bits of a register, as a number.
struct Slice {
  // A 32-bit lane, the first of two 16-bit ones in a register, or a narrow one alone.
  Lane word;
  unsigned offset = 0;
  unsigned width = 0;
  bool is_signed = false;
  // Its top bit is inverted, which makes a signed field an unsigned one plus a constant.
  bool is_flipped = false;

  Range range() const;
  Slice flipped() const { return {word, offset, width, false, true}; }
  bool has_own_register() const {
    return word.bits() == 32 ||
           (word.bits() == 16 && word.component % 2 == 0 && word.component + 1 < word.def->num_components);
  }
  nir_def* read_word(nir_builder* b) const;

  auto operator<=>(const Slice&) const = default;
};

struct Term {
  enum class Kind { Single, Product, Distance };

  Kind kind;
  std::array<Slice, 2> slices;
  std::int64_t coefficient = 1;
};

struct Polynomial {
  std::vector<Term> terms;
  std::int64_t constant = 0;
  // Its share of the instructions that compute it now.
  Cost cost = 0;

  void add(const Polynomial& other, std::int64_t factor);
};

// An operand of a tree of additions.
struct Addend {
  Lane lane;
  std::int64_t coefficient;
  // The instruction that adds it.
  nir_instr* place;
};

// Needs divergence information.
class Expander {
 public:
  explicit Expander(const PassContext& context)
      : context_(context), reads_(count_reads(context.impl)), ranges_(context.nir) {}

  // In terms of fields of up to 16 bits, and of distances between any two numbers.
  std::optional<Polynomial> expand(Lane lane) { return expand(lane, 0); }
  // Appends the additions that `root` consists of to `additions`.
  std::vector<Addend> flatten(Lane root, std::vector<Lane>& additions);

  // The lane itself if it is no field. The second is its cost.
  std::pair<Slice, Cost> slice_of(Lane lane, bool read_as_signed) const;
  // Its share of one lane's instruction and of what that reads, which costs `sources`.
  Cost share_of(Lane lane, Cost sources) const;

  const LaneMap<unsigned>& reads() const { return reads_; }
  Ranges& ranges() { return ranges_; }

 private:
  std::optional<Polynomial> expand(Lane lane, unsigned depth);
  std::optional<Polynomial> expand_operation(Lane lane, unsigned depth);

  const PassContext& context_;
  const LaneMap<unsigned> reads_;
  Ranges ranges_;
};

inline bool is_addition(Lane lane) { return lane.op() == nir_op_iadd || lane.op() == nir_op_isub; }
inline bool is_conversion(Lane lane) {
  const nir_op op = lane.op();
  return (op == nir_op_u2u8 || op == nir_op_u2u16 || op == nir_op_u2u32 || op == nir_op_i2i8 || op == nir_op_i2i16 ||
          op == nir_op_i2i32) &&
         lane.source(0).bits() <= 32;
}
inline bool extends_sign(Lane conversion) { return conversion.op() == nir_op_i2i16 || conversion.op() == nir_op_i2i32; }

}  // namespace halfwave::integers
