// SPDX-License-Identifier: MIT
#include "compiler/target/banks.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <vector>

namespace halfwave {

unsigned lds_passes(std::span<const nir_const_value> addresses, unsigned bytes) {
  const unsigned group = kLdsRowBytes / bytes;
  unsigned passes = 0;
  for (; addresses.size() >= group; addresses = addresses.subspan(group)) {
    std::set<std::uint32_t> places;
    for (const nir_const_value address : addresses.first(group)) places.insert(address.u32 / bytes);
    std::vector<unsigned> turns(group);
    for (const std::uint32_t place : places) turns[place % group]++;
    passes += std::ranges::max(turns);
  }
  return passes;
}

}  // namespace halfwave
