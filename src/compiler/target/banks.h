// SPDX-License-Identifier: MIT
// What LDS takes to serve the lanes of an access.

#pragma once

#include <span>

#include "nir.h"

namespace halfwave {

// All 32 banks, once. Source: the instruction set manuals.
inline constexpr unsigned kLdsRowBytes = 128;

// A pass serves as many lanes as have `bytes` each in one row, unless they want different places in one bank.
unsigned lds_passes(std::span<const nir_const_value> addresses, unsigned bytes);

}  // namespace halfwave
