// SPDX-License-Identifier: MIT
// Which bits of an integer are always zero.

#pragma once

#include <bit>
#include <map>

#include "compiler/analysis/lanes.h"

namespace halfwave {

// For lanes of up to 32 bits. It goes by the arithmetic alone: the alignment that an access declares may be untrue in
// a program that works on stock.
class KnownBits {
 public:
  // Those that may be set.
  std::uint32_t possible(Lane lane) { return possible(lane, 0); }
  bool is_multiple(Lane lane, std::uint32_t power_of_two) { return possible(lane) % power_of_two == 0; }

 private:
  std::uint32_t possible(Lane lane, unsigned depth);
  std::uint32_t of_operation(Lane lane, unsigned depth);
  std::uint32_t of_phi(Lane lane, unsigned depth);

  std::map<Lane, std::uint32_t> known_;
};

}  // namespace halfwave
