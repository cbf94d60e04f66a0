// SPDX-License-Identifier: MIT
#pragma once

#include <functional>

#include "tools/check/program/program.h"

namespace halfwave::check {

// Drops the nodes and inputs that no output needs.
Program without_dead_code(const Program& program);

// Simplifies the program step by step, for as long as `fails` holds. It is only given well-formed programs.
Program shrink(Program program, const std::function<bool(const Program&)>& fails);

}  // namespace halfwave::check
