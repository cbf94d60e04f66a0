// SPDX-License-Identifier: MIT

// A repair: RADV keeps bitwise operations on byte vectors whole, but ACO's selection and register
// allocation assert or crash on those that read or write three bytes. A shader that has one gets all its
// byte operations one at a time.

#pragma once

#include "nir.h"

namespace halfwave {

void split_vectors_of_three_bytes(nir_shader* nir);

}  // namespace halfwave
