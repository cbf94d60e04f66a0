// SPDX-License-Identifier: MIT
// The integer and byte instructions that NIR never forms. Every rule here gives the same bits, wrapping included.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

inline constexpr PassName kIntegersPass{"integers", "integer dot products, distances, averages and saturating packs"};

// c + a.x * b.x + (a.y - 8) * b.y + ... + |p.x - q.x| + ...  =>  sad(p, q, dot4(a, b, dot4(b, (0, -8, ...), c)))
//
// A sum is brought to a polynomial in bit fields, and its terms are dealt out to the lanes of those instructions.
bool form_integer_dots(const PassContext& context);

// loop { s.x += a.x * b.x; s.y += a.y * b.y; ... }  s.x + s.y + ...  =>  loop { t += a.x * b.x + a.y * b.y + ...; }  t
bool merge_accumulators(const PassContext& context);

// u8vec4((a + b + 1) >> 1)              =>  lerp(a, b, 0x01010101)
// u8vec4(clamp(halves, 0, 255))         =>  sat_pk(first word), sat_pk(second word)
// u8vec4(round(clamp(floats, 0, 255)))  =>  cvt_pk_u8(w, 3, cvt_pk_u8(z, 2, ...))
//
// A word is taken apart into its bytes or halves, however it was put together.
bool pack_words(const PassContext& context);

// uint(uint16_t(a) >> 4 & 15)  =>  bfe(a, 4, 4)
// abs(a) | b & sign            =>  bfi(sign, b, a)
bool select_bits(const PassContext& context);

}  // namespace halfwave
