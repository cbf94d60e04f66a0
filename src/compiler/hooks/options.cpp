// SPDX-License-Identifier: MIT

// The hooks that create an instance's options and describe them to RADV.

#include "compiler/options.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "compiler/hooks/settings.h"
#include "halfwave/hooks.h"

namespace {

using halfwave::Mode;

struct InstanceOptions : halfwave_options {
  std::vector<halfwave_options> per_chip;
  std::string info;
  std::string info_for_stock_code;
};

const InstanceOptions& instance(const halfwave_options* options) {
  return *static_cast<const InstanceOptions*>(options);
}

}  // namespace

halfwave_options* halfwave_options_create(const char* drirc_mode) {
  const std::optional<halfwave::Settings> settings = halfwave::read_settings(drirc_mode);
  if (!settings) return nullptr;

  auto* options = new InstanceOptions;
  options->settings = *settings;
  if (settings->mode != Mode::Off) {
    for (const halfwave::Chip& chip : halfwave::supported_chips()) options->per_chip.push_back({*settings, &chip});
  }
  const std::string prefix =
      "Halfwave " HALFWAVE_VERSION " (mode " + std::string(halfwave::kModeNames[static_cast<int>(settings->mode)]);
  options->info = prefix + ")";
  options->info_for_stock_code = settings->mode == Mode::Off ? options->info : prefix + ", but stock code on this GPU)";
  return options;
}

void halfwave_options_destroy(halfwave_options* options) { delete static_cast<InstanceOptions*>(options); }

uint64_t halfwave_cache_key(const halfwave_options* options) { return halfwave::cache_key(options->settings); }

bool halfwave_explains(const halfwave_options* options) { return options->settings.remarks != nullptr; }

const halfwave_options* halfwave_options_for_chip(const halfwave_options* options, unsigned family, bool use_llvm) {
  if (use_llvm) return nullptr;
  const std::vector<halfwave_options>& per_chip = instance(options).per_chip;
  const auto found = std::ranges::find_if(per_chip, [&](const auto& entry) { return entry.chip->family == family; });
  return found == per_chip.end() ? nullptr : &*found;
}

const char* halfwave_driver_info(const halfwave_options* options, unsigned family, bool use_llvm) {
  const bool lowers = halfwave_options_for_chip(options, family, use_llvm) != nullptr;
  return (lowers ? instance(options).info : instance(options).info_for_stock_code).c_str();
}

const char* halfwave_drirc_directory() {
  static const std::string directory = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&halfwave_drirc_directory), &library);
    return (std::filesystem::path(library.dli_fname).parent_path() / "drirc.d").string();
  }();
  return directory.c_str();
}
