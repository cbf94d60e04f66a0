// SPDX-License-Identifier: MIT
// halfwave chips: the names that --gpu takes.
#include "vgpu/chips.h"

#include <fmt/core.h>

#include "tools/cli/subcommand.h"

namespace halfwave::cli {
namespace {

class Chips : public Subcommand {
 public:
  std::vector<Option> options() override { return {}; }

  int run() override {
    constexpr std::array kGenerations = {"GFX6/7", "GFX8", "GFX9", "GFX10", "GFX10.3", "GFX11", "GFX11.5", "GFX12"};
    static constexpr char kRow[] = "{:<19}{:<12}{:<11}{:<14}{}\n";
    fmt::print(kRow, "Chip", "Generation", "Processor", "Instructions", "Cards");
    for (const vgpu::Chip& chip : vgpu::kChips) {
      fmt::print(kRow, chip.name, kGenerations[static_cast<size_t>(chip.gfx)], chip.processor,
                 chip.executes() ? instruction_set_of(chip).name : "-", chip.cards);
    }
    return 0;
  }
};

Registration<Chips> registration("chips", "List the virtual GPUs, and the cards that have each chip");

}  // namespace
}  // namespace halfwave::cli
