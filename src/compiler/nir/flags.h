// SPDX-License-Identifier: MIT
// skip = a ? c : true,  x = a ? (c ? old : new) : old;  if (!skip) use(x)  =>  if (!skip) use(new)
//
// NIR turns `continue` into a flag, and each variable that is live there into selections by that flag. They hide that
// a value is uniform. A branch on the flag knows which of them it gets. No value changes.

#pragma once

#include "compiler/nir_pass.h"

namespace halfwave {

bool see_through_flags(const PassContext& context);

}  // namespace halfwave
