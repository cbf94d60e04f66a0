// SPDX-License-Identifier: MIT
// Spends fewer passes in shared memory. Every load reads what it read before.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

inline constexpr PassName kSharedPass{"shared", "shared memory read less often, and with fewer bank conflicts"};

// if (id < 16) table[id] = constant(id); barrier; pack(table[w & 15], table[w >> 8 & 15], ...)
//   =>  perm(first half, x) ^ perm(second half, x ^ 0x08080808), where x = w & 0x0f0f0f0f
bool permute_shared_tables(const PassContext& context);

// tile[i] = w; ... dot(tile[j] & m, x) + dot(tile[j] >> 4 & m, y)
//   =>  tile[i] = w & m; high[i] = w >> 4 & m; ... dot(tile[j], x) + dot(high[j], y)
//
// Each word is written once and read by many.
bool unpack_before_storing(const PassContext& context);

// tile[256 * x + i]  =>  tile[264 * x + i]
//
// Lanes that read down a column of such rows all want the same bank. Eight bytes behind each row spread them out.
bool pad_shared_rows(const PassContext& context);

// a = load_8(80 * lane); b = load_8(80 * lane + 8);  =>  a, b = load_16(80 * lane);
//
// Sixteen lanes share a pass of an 8-byte load, but at such a stride they reach only half of the banks.
bool widen_shared_loads(const PassContext& context);

// store(q); barrier; loop { use(load(q)); store(other); barrier; }  =>  ...; x = load(q); loop { use(x); ... }
bool hoist_shared_loads(const PassContext& context);

}  // namespace halfwave
