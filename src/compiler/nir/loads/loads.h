// SPDX-License-Identifier: MIT
// Issues loads earlier, so that a wave waits for many at once. Every load reads what it read before.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

inline constexpr PassName kLoadsPass{"loads", "loads issued together, ahead of branches and loops"};

// a = load(); store_lds(a); if (c) { b = load(); store_lds(b); }
//   =>  a = load(); b = load(); store_lds(a); if (c) store_lds(b);
bool batch_loads(const PassContext& context);

// loop { store_lds(load(i)); barrier; compute; barrier; }
//   =>  x = load(0); loop { store_lds(x); barrier; x = load(i + 1); compute; barrier; }
bool prefetch_tiles(const PassContext& context);

// loop { use(x); x = unpack(load()); compute; }  =>  loop { use(x); y = load(); compute; x = unpack(y); }
//
// The shader prefetches by itself, but would wait at once to realign or convert what it loaded.
bool defer_unpacking(const PassContext& context);

// loop { use(x); if (more) x = load(); compute; if (!more) break; }  =>  the same, with x undefined unless `more`
//
// The old value need not live on while the new one loads. Likewise if a lane that loads nothing also uses nothing.
bool forget_stale_values(const PassContext& context);

// Whether all that a branch gives is for the next iteration of its loop.
bool prepares_next_iteration(nir_if* branch);

// loop { d = descriptor(); ... }  =>  d = descriptor(); loop { ... }, and the same for push constants
bool hoist_loads(const PassContext& context);

// x = push_constant(); if (c) use(x);  =>  if (c) use(push_constant());
//
// Without the branch, the wave would still wait for the load as soon as its register is used again.
bool sink_scalar_loads(const PassContext& context);

}  // namespace halfwave
