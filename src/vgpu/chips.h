// SPDX-License-Identifier: MIT
// The chips that the virtual GPU offers, by the names of Mesa's drm-shim.
#pragma once

#include <array>
#include <string_view>

namespace halfwave::vgpu {

struct ChipName {
  std::string_view name;
  bool executes;  // The others only compile: a dispatch on them loses the device.
};

inline constexpr std::array<ChipName, 20> kChips = {{
    {"pitcairn", false}, {"bonaire", false}, {"stoney", false},  {"polaris10", true},  {"polaris12", false},
    {"vega10", true},    {"vega20", true},   {"raven", false},   {"raven2", false},    {"renoir", false},
    {"navi10", true},    {"navi21", true},   {"vangogh", true},  {"rembrandt", false}, {"raphael_mendocino", false},
    {"navi31", true},    {"navi33", false},  {"phoenix", false}, {"strix1", true},     {"gfx1201", true},
}};

constexpr const ChipName* find_chip_name(std::string_view name) {
  for (const ChipName& chip : kChips) {
    if (chip.name == name) return &chip;
  }
  return nullptr;
}

}  // namespace halfwave::vgpu
