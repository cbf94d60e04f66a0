// SPDX-License-Identifier: MIT

// The hooks that create an instance's options and describe them to RADV.

#include "compiler/options.h"

#include <dlfcn.h>

#include <cstdlib>
#include <deque>
#include <filesystem>
#include <string>

#include "compiler/analysis/module.h"
#include "compiler/hooks/settings.h"
#include "halfwave/hooks.h"

using halfwave::Mode;

struct halfwave_instance {
  halfwave::Settings settings;
  std::string info;
  std::string info_for_stock_code;
  // Mesa creates an instance's physical devices under a lock.
  std::deque<halfwave_options> options;
};

halfwave_instance* halfwave_instance_create(const char* drirc_mode) {
  const std::optional<halfwave::Settings> settings = halfwave::read_settings(drirc_mode);
  if (!settings) return nullptr;
  const bool is_off = settings->mode == Mode::Off;
  const std::string prefix =
      "Halfwave " HALFWAVE_VERSION " (mode " + std::string(halfwave::kModeNames[static_cast<int>(settings->mode)]);
  return new halfwave_instance{*settings,
                               prefix + (settings->eager ? ", eager)" : ")"),
                               prefix + (is_off ? ")" : ", but stock code on this GPU)"),
                               {}};
}

void halfwave_instance_destroy(halfwave_instance* instance) { delete instance; }

uint64_t halfwave_cache_key(const halfwave_instance* instance) { return halfwave::cache_key(instance->settings); }

bool halfwave_wants_source_lines(const halfwave_instance* instance, const uint32_t* words, size_t word_count) {
  return instance->settings.remarks && halfwave::Module::of({words, word_count}).names_its_source;
}

const halfwave_options* halfwave_options_for_chip(halfwave_instance* instance, unsigned family,
                                                  const ac_compiler_info* info) {
  if (instance->settings.mode == Mode::Off || info->gfx_level < halfwave::kOldestLevel) return nullptr;
  const halfwave::Chip chip(static_cast<radeon_family>(family), *info);

  // What mode fast decides while SPIR-V is translated, it decides before anything is known to be invariant.
  halfwave_options& for_invariance = instance->options.emplace_back(halfwave_options{instance->settings, chip});
  for_invariance.settings.mode = Mode::Safe;
  for_invariance.for_invariance = &for_invariance;
  return &instance->options.emplace_back(halfwave_options{instance->settings, chip, &for_invariance});
}

const char* halfwave_driver_info(const halfwave_instance* instance, const halfwave_options* options) {
  return (options ? instance->info : instance->info_for_stock_code).c_str();
}

bool halfwave_gpu_is_virtual() {
  const char* chip = std::getenv("HALFWAVE_GPU");
  return chip && *chip;
}

const char* halfwave_drirc_directory() {
  static const std::string directory = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&halfwave_drirc_directory), &library);
    return (std::filesystem::path(library.dli_fname).parent_path() / "drirc.d").string();
  }();
  return directory.c_str();
}
