// SPDX-License-Identifier: MIT
// Every chip that `--gpu` takes, by Mesa's name in lower case. The command, the tests and CI all ask this table.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace halfwave::vgpu {

// The older chips only compile: a dispatch on them loses the device.
enum class Gfx : std::uint8_t { Older, V8, V9, V10, V10_3, V11, V11_5, V12 };

constexpr bool is_gfx10(Gfx gfx) { return gfx == Gfx::V10 || gfx == Gfx::V10_3; }

// How far a chip goes beyond the first of its generation. Each includes those before it.
enum class Extras : std::uint8_t { None, FusedMix, DotProducts };

// For a chip of which Mesa's drm-shim has no dump: it is described as its sibling is, apart from these numbers.
struct Derivation {
  std::string_view sibling;
  std::uint32_t revision;  // Mesa tells the chips of a family apart by it.
  std::uint32_t device_id;
};

struct Chip {
  constexpr bool executes() const { return gfx != Gfx::Older; }
  constexpr bool has_fused_mix() const { return extras >= Extras::FusedMix; }
  constexpr bool has_dot_products() const { return extras >= Extras::DotProducts; }

  std::string_view name;
  Gfx gfx;
  Extras extras;
  std::string_view processor;  // LLVM's name
  std::string_view cards;
  Derivation derivation{};
};

// The first chip of each instruction set stands for the others.
inline constexpr auto kChips = [] {
  using enum Gfx;
  using enum Extras;
  return std::to_array<Chip>({
      {"pitcairn", Older, None, "gfx601", "HD 7850, HD 7870, R9 270"},
      {"bonaire", Older, None, "gfx704", "HD 7790, R7 260"},
      {"polaris10", V8, None, "gfx803", "RX 470, 480, 570, 580, 590"},
      {"polaris11", V8, None, "gfx803", "RX 460, 560", {"polaris12", 0x5a, 0x67ef}},
      {"polaris12", V8, None, "gfx803", "RX 540, 550"},
      {"vegam", V8, None, "gfx803", "RX Vega M", {"polaris10", 0x6e, 0x694c}},
      {"tonga", V8, None, "gfx802", "R9 285, 380", {"polaris10", 0x14, 0x6939}},
      {"iceland", V8, None, "gfx802", "R7 M260", {"polaris12", 0x01, 0x6900}},
      {"fiji", V8, None, "gfx803", "R9 Fury, Nano", {"polaris10", 0x3c, 0x7300}},
      {"carrizo", V8, None, "gfx801", "A10 and A12 APUs of 2015 and 2016", {"stoney", 0x01, 0x9874}},
      {"stoney", V8, None, "gfx810", "A6 and A9 APUs of 2016"},
      {"vega10", V9, None, "gfx900", "RX Vega 56, 64"},
      {"raven", V9, None, "gfx902", "Vega 8 and 11 in Ryzen 2000 and 3000"},
      {"raven2", V9, None, "gfx909", "Vega 3 in Ryzen 3200U"},
      {"renoir", V9, None, "gfx909", "Ryzen 4000 and 5000 APUs"},
      {"vega12", V9, FusedMix, "gfx904", "Pro Vega 16, 20", {"vega10", 0x14, 0x69af}},
      {"vega20", V9, DotProducts, "gfx906", "Radeon VII, MI50"},
      {"navi10", V10, FusedMix, "gfx1010", "RX 5600, 5700"},
      {"gfx1013", V10, FusedMix, "gfx1013", "BC-250", {"navi10", 0x82, 0x13fe}},
      {"navi14", V10, DotProducts, "gfx1012", "RX 5300, 5500", {"navi10", 0x14, 0x7340}},
      {"navi12", V10, DotProducts, "gfx1011", "Pro 5600M", {"navi10", 0x0a, 0x7360}},
      {"navi21", V10_3, DotProducts, "gfx1030", "RX 6800, 6900, 6950"},
      {"navi22", V10_3, DotProducts, "gfx1031", "RX 6700, 6750", {"navi21", 0x32, 0x73df}},
      {"navi23", V10_3, DotProducts, "gfx1032", "RX 6600, 6650", {"navi21", 0x3c, 0x73ff}},
      {"navi24", V10_3, DotProducts, "gfx1034", "RX 6400, 6500", {"navi21", 0x46, 0x743f}},
      {"vangogh", V10_3, DotProducts, "gfx1033", "Steam Deck"},
      {"rembrandt", V10_3, DotProducts, "gfx1035", "660M, 680M"},
      {"raphael_mendocino", V10_3, DotProducts, "gfx1036", "610M, Ryzen 7000 desktop"},
      {"navi31", V11, DotProducts, "gfx1100", "RX 7900"},
      {"navi32", V11, DotProducts, "gfx1101", "RX 7700, 7800", {"navi31", 0x20, 0x747e}},
      {"navi33", V11, DotProducts, "gfx1102", "RX 7600"},
      {"phoenix", V11, DotProducts, "gfx1103", "760M, 780M, Ryzen Z1 Extreme"},
      {"phoenix2", V11, DotProducts, "gfx1103", "740M, Ryzen Z1", {"phoenix", 0x80, 0x15c8}},
      {"strix1", V11_5, DotProducts, "gfx1150", "880M, 890M"},
      {"strix_halo", V11_5, DotProducts, "gfx1151", "8050S, 8060S in Ryzen AI Max", {"strix1", 0xc0, 0x1586}},
      {"krackan1", V11_5, DotProducts, "gfx1152", "840M, 860M", {"strix1", 0x40, 0x1114}},
      {"gfx1153", V11_5, DotProducts, "gfx1153", "820M", {"strix1", 0x50, 0x1902}},
      {"gfx1201", V12, DotProducts, "gfx1201", "RX 9070"},
      {"gfx1200", V12, DotProducts, "gfx1200", "RX 9060", {"gfx1201", 0x40, 0x7590}},
  });
}();

constexpr const Chip* find_chip(std::string_view name) {
  const auto* found = std::ranges::find(kChips, name, &Chip::name);
  return found == kChips.end() ? nullptr : found;
}

constexpr const Chip* find_executed_chip(std::string_view name) {
  const Chip* chip = find_chip(name);
  return chip && chip->executes() ? chip : nullptr;
}

// The chip that stands for all with the same instructions.
constexpr const Chip& instruction_set_of(const Chip& chip) {
  return *std::ranges::find_if(kChips,
                               [&](const Chip& other) { return other.gfx == chip.gfx && other.extras == chip.extras; });
}

constexpr bool stands_for_its_set(const Chip& chip) { return chip.executes() && &instruction_set_of(chip) == &chip; }

}  // namespace halfwave::vgpu
