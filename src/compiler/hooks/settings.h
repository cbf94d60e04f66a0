// SPDX-License-Identifier: MIT

// What the user asked of the compiler: HALFWAVE, HALFWAVE_DEBUG and HALFWAVE_EXPLAIN.

#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace halfwave {

enum class Mode { Off, Safe, Fast };

inline constexpr std::array<std::string_view, 3> kModeNames = {"off", "safe", "fast"};

// What HALFWAVE_DEBUG=no-NAME turns off.
enum class Pass { Relax, MinMax, Multiply, Bytes, Narrow, Dequant, Sums, Dot2, Pack, Copies, Unmix, Hoist };

struct PassInfo {
  std::string_view name;
  std::string_view summary;
};

inline constexpr auto kPasses = std::to_array<PassInfo>({
    {"relax", "RelaxedPrecision as f16 (mode fast)"},
    {"minmax", "min/max networks as med3, min3 and max3"},
    {"multiply", "cheaper 32-bit integer multiplications"},
    {"bytes", "byte vectors computed in place"},
    {"narrow", "f32 arithmetic between f16 values as f16"},
    {"dequant", "cheap conversions of small integers to floats"},
    {"sums", "long sums computed two terms at a time"},
    {"dot2", "dot2 in those sums (mode fast)"},
    {"pack", "pairing and unpairing of 16-bit operations"},
    {"copies", "cheaper and fewer register copies"},
    {"unmix", "shared conversions in place of mix instructions"},
    {"hoist", "loop-invariant arithmetic moved before its loop"},
});

struct Settings {
  Mode mode = Mode::Safe;
  std::bitset<kPasses.size()> disabled_passes;
  bool dump_nir = false;
  // Where remarks go; empty if nobody asked for them.
  std::string explain_path;

  bool runs(Pass pass) const { return !disabled_passes[static_cast<std::size_t>(pass)]; }
  bool is_fast() const { return mode == Mode::Fast; }
  std::uint64_t cache_key() const;
};

// Reads the environment, which overrides `drirc_mode`. Says on standard error what is invalid.
std::optional<Settings> read_settings(std::string_view drirc_mode);

}  // namespace halfwave
