// SPDX-License-Identifier: MIT

// The names and the order of our passes over ACO's instructions.

#pragma once

#include <vector>

#include "compiler/options.h"

namespace aco {
class Program;
}

namespace halfwave::machine {

inline constexpr PassName kCopiesPass{"copies", "cheaper and fewer register copies"};

void run_passes(aco::Program* program);
std::vector<PassName> pass_names();

}  // namespace halfwave::machine
