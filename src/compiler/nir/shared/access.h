// SPDX-License-Identifier: MIT
// A load, store or atomic of shared memory, and where it may lie.

#pragma once

#include <optional>
#include <vector>

#include "compiler/analysis/ranges.h"

namespace halfwave::shared {

struct Access {
  // Nothing for any other instruction.
  static std::optional<Access> of(nir_instr* instr);

  nir_src* address() const { return nir_get_io_offset_src(intrinsic); }

  nir_intrinsic_instr* intrinsic;
  // It touches no bytes outside these, from its address.
  unsigned start;
  unsigned end;
  bool writes;
};

// Those of the whole function, in program order. Nothing if something else reaches shared memory too.
std::optional<std::vector<Access>> accesses_of(nir_function_impl* impl);

// An address as a sum, modulo 2^32.
struct Sum {
  struct Term {
    Lane value;
    std::uint32_t factor;
  };

  explicit Sum(Lane address) { add(address, 1, 0); }

  std::vector<Term> terms;
  std::uint32_t constant = 0;

 private:
  void add(Lane lane, std::uint32_t factor, unsigned depth);
};

// The most that those terms come to in a block, by their ranges and the branches around it. It saturates at 2^32.
std::uint64_t largest_sum(Ranges& ranges, std::span<const Sum::Term> terms, const nir_block* block);

// The bytes that an access may touch.
struct Span {
  std::uint64_t start;
  std::uint64_t end;

  bool overlaps(Span other) const { return start < other.end && other.start < end; }
};

Span span_of(Ranges& ranges, const Access& access);

// Whether it is a barrier behind which each invocation sees what the others stored before it.
bool orders_the_workgroup(nir_instr* instr, bool is_one_wave);

}  // namespace halfwave::shared
