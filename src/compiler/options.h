// SPDX-License-Identifier: MIT

// The type that Mesa carries for us without looking inside.

#pragma once

#include "compiler/hooks/settings.h"
#include "compiler/target/chip.h"

struct halfwave_options {
  halfwave::Settings settings;
  // Null in the instance's own options, which no compiler hook receives.
  const halfwave::Chip* chip = nullptr;
};
