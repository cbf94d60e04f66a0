// SPDX-License-Identifier: MIT

// Reads HALFWAVE, HALFWAVE_DEBUG and HALFWAVE_EXPLAIN.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "compiler/options.h"

namespace halfwave {

inline constexpr std::array<std::string_view, 3> kModeNames = {"off", "safe", "fast"};

// Reads the environment, which overrides `drirc_mode`. Says on standard error what is invalid.
std::optional<Settings> read_settings(std::string_view drirc_mode);

// Differs between any two settings that may give different code.
std::uint64_t cache_key(const Settings& settings);

// Those that HALFWAVE_DEBUG can turn off.
std::vector<PassName> all_passes();

}  // namespace halfwave
