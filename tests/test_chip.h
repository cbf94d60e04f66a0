// SPDX-License-Identifier: MIT
#pragma once

#include <string_view>

#include "compiler/target/chip.h"

namespace halfwave {

// One of the virtual GPU's chips, as Mesa describes it to the compiler.
Chip described_chip(std::string_view name);

}  // namespace halfwave
