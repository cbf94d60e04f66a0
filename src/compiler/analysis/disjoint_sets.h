// SPDX-License-Identifier: MIT

// Union-find over the numbers below a bound.

#pragma once

#include <cassert>
#include <numeric>
#include <vector>

namespace halfwave {

class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parent_(size) { std::iota(parent_.begin(), parent_.end(), 0); }

  // The same number for all members of a set.
  unsigned find(unsigned member) {
    assert(member < parent_.size());
    while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
    return member;
  }

  void unite(unsigned a, unsigned b) { parent_[find(a)] = find(b); }

 private:
  std::vector<unsigned> parent_;
};

}  // namespace halfwave
