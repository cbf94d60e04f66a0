// SPDX-License-Identifier: MIT

// What the user asked of the compiler, and for which chip. Mesa carries this for us without looking inside.

#pragma once

#include <algorithm>
#include <memory>
#include <string_view>
#include <vector>

#include "compiler/attempt.h"
#include "compiler/rules.h"
#include "compiler/target/chip.h"

namespace halfwave {

enum class Mode { Off, Safe, Fast };

// What HALFWAVE_DEBUG=no-NAME turns off.
struct PassName {
  std::string_view name;
  std::string_view summary;
};

struct Settings {
  Mode mode = Mode::Safe;
  std::vector<std::string_view> disabled_passes;
  // Every legal rewrite is made, whatever it costs.
  bool eager = false;
  bool dump_nir = false;
  // Null if nobody asked for an explanation.
  std::shared_ptr<Remarks> remarks;
  // Null unless these settings are for one compilation of one shader.
  Attempt* attempt = nullptr;

  void made(Rule rule, SourceLine line) const {
    if (attempt && !is_repair(rule)) attempt->note(rule);
    if (remarks) remarks->made(rule, line);
  }
  bool runs(const PassName& pass) const { return std::ranges::count(disabled_passes, pass.name) == 0; }
  bool is_fast() const { return mode == Mode::Fast; }
};

}  // namespace halfwave

struct halfwave_options {
  halfwave::Settings settings;
  halfwave::Chip chip;
  // The same for a module with invariant results. These options are only given to the hooks that see its SPIR-V.
  const halfwave_options* for_invariance = nullptr;

  bool is_for_invariance() const { return for_invariance == this; }
};
