// SPDX-License-Identifier: MIT
// Which integers differ by a constant, even if each branch computes them for itself.

#pragma once

#include <map>
#include <vector>

#include "compiler/analysis/lanes.h"

namespace halfwave {

// Two values with the same base differ as their constants do, modulo 2^32.
struct Offset {
  unsigned base;
  std::uint32_t constant;

  bool operator==(const Offset&) const = default;
};

class Offsets {
 public:
  Offset of(Lane lane) { return of(lane, 0); }
  bool are_equal(nir_def* a, nir_def* b);

 private:
  // Atoms and their factors.
  using Terms = std::map<unsigned, std::uint32_t>;

  Offset of(Lane lane, unsigned depth);
  Offset compute(Lane lane, unsigned depth);
  Offset atom(Lane lane, unsigned depth);
  Offset sum(Offset a, Offset b, std::uint32_t factor_of_b);
  unsigned number(const Terms& terms);

  std::map<Lane, Offset> known_;
  // An operation and what it reads, or else one particular value.
  std::map<std::vector<std::uint64_t>, unsigned> atoms_;
  std::map<Terms, unsigned> numbers_{{{}, 0}};
  std::vector<Terms> bases_{{}};
};

}  // namespace halfwave
