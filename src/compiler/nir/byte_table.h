// SPDX-License-Identifier: MIT
// Four lookups at once in a table of 16 constant bytes, by v_perm.

#pragma once

#include <array>
#include <cstdint>

#include "nir_builder.h"

namespace halfwave {

inline constexpr unsigned kByteTableEntries = 16;
using ByteTable = std::array<std::uint8_t, kByteTableEntries>;

// Each byte of the result is the entry for that byte of `indices`, which must be below `entries`.
nir_def* look_up_bytes(nir_builder* b, const ByteTable& table, nir_def* indices, unsigned entries = kByteTableEntries);

}  // namespace halfwave
