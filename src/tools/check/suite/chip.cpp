// SPDX-License-Identifier: MIT
#include "tools/check/suite/chip.h"

#include <string>

namespace halfwave::check {

std::optional<Chip> identify_chip(std::string_view device_name) {
  using enum Generation;
  static constexpr struct {
    std::string_view families;
    Chip chip;
  } kChips[] = {
      {" TONGA ICELAND CARRIZO FIJI STONEY POLARIS10 POLARIS11 POLARIS12 VEGAM ", {"polaris10", Gfx8, false, false}},
      {" VEGA10 RAVEN RAVEN2 RENOIR ", {"vega10", Gfx9, false, false}},
      {" VEGA12 ", {"vega20", Gfx9, true, false}},
      {" VEGA20 ", {"vega20", Gfx9, true, true}},
      {" NAVI10 GFX1013 ", {"navi10", Gfx10, true, false}},
      {" NAVI12 NAVI14 ", {"navi21", Gfx10, true, true}},
      {" NAVI21 NAVI22 NAVI23 NAVI24 ", {"navi21", Gfx10_3, true, true}},
      {" VANGOGH REMBRANDT RAPHAEL_MENDOCINO ", {"vangogh", Gfx10_3, true, true}},
      {" NAVI31 NAVI32 NAVI33 PHOENIX PHOENIX2 ", {"navi31", Gfx11, true, true}},
      {" STRIX1 STRIX_HALO KRACKAN1 GFX1153 ", {"strix1", Gfx11_5, true, true}},
      {" GFX1200 GFX1201 ", {"gfx1201", Gfx12, true, true}},
  };
  constexpr std::string_view kMarker = "RADV ";
  const size_t marker = device_name.rfind(kMarker);
  if (marker == std::string_view::npos) return std::nullopt;
  std::string_view family = device_name.substr(marker + kMarker.size());
  family = family.substr(0, family.find_first_of(" )"));
  const std::string word = std::string(" ").append(family).append(" ");
  for (const auto& [families, chip] : kChips) {
    if (families.find(word) != std::string_view::npos) return chip;
  }
  return std::nullopt;
}

}  // namespace halfwave::check
