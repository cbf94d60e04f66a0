// SPDX-License-Identifier: MIT

// An order of each block's instructions in which paired ones run together.
//
// Every instruction has a rank above its operands'. Joining two delays the earlier one, and whatever
// depends on it, until the later one. If that reaches the later one itself, they cannot be paired.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "nir.h"

namespace halfwave::pack {

class Order {
 public:
  explicit Order(nir_function_impl* impl);

  // Changes nothing if it fails.
  bool join(const nir_instr* a, const nir_instr* b);
  void separate(const nir_instr* a, const nir_instr* b);

  std::size_t mark() const { return journal_.size(); }
  void roll_back(std::size_t mark);

  // Moves the instructions into this order.
  void apply() const;

 private:
  using Rank = std::int64_t;
  static constexpr unsigned kAlone = ~0u;

  struct Slot {
    Rank rank = 0;
    unsigned partner = kAlone;
  };

  void set(unsigned index, Slot slot);
  bool delay(unsigned first, unsigned last);

  nir_function_impl* impl_;
  // All by instruction index.
  std::vector<nir_instr*> instructions_;
  std::vector<Slot> slots_;
  // Whatever is not arithmetic keeps its order.
  std::vector<unsigned> next_fixed_;
  std::vector<std::pair<unsigned, Slot>> journal_;
};

}  // namespace halfwave::pack
