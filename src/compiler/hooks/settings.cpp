// SPDX-License-Identifier: MIT

#include "compiler/hooks/settings.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <ranges>

namespace halfwave {
namespace {

std::string_view environment(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

void complain(const std::string& message) { std::fprintf(stderr, "halfwave: %s\n", message.c_str()); }

std::string debug_help() {
  std::string help = "HALFWAVE_DEBUG takes a comma-separated list of:\n  nir: print NIR around each pass";
  for (const PassInfo& pass : kPasses) {
    help.append("\n  no-").append(pass.name).append(": turn off ").append(pass.summary);
  }
  return help;
}

bool read_mode(std::string_view drirc_mode, Settings& settings) {
  const std::string_view variable = environment("HALFWAVE");
  const std::string_view text = variable.empty() ? drirc_mode : variable;
  if (text.empty()) return true;

  const auto* name = std::ranges::find(kModeNames, text);
  if (name == kModeNames.end()) {
    complain((variable.empty() ? "drirc's halfwave_mode is '" : "HALFWAVE is '") + std::string(text) +
             "', but the modes are off, safe and fast");
    return false;
  }
  settings.mode = static_cast<Mode>(name - kModeNames.begin());
  return true;
}

bool read_debug_word(std::string_view word, Settings& settings) {
  const auto* pass = std::ranges::find(kPasses, word.starts_with("no-") ? word.substr(3) : "", &PassInfo::name);
  if (pass != kPasses.end()) {
    settings.disabled_passes.set(pass - kPasses.begin());
  } else if (word == "nir") {
    settings.dump_nir = true;
  } else if (word == "help") {
    // An application may create several instances.
    static std::once_flag once;
    std::call_once(once, [] { complain(debug_help()); });
  } else if (!word.empty()) {
    complain("unknown word '" + std::string(word) + "'. " + debug_help());
    return false;
  }
  return true;
}

}  // namespace

std::uint64_t Settings::cache_key() const {
  // Explaining keeps line numbers in NIR, which pipeline libraries store.
  return disabled_passes.to_ullong() << 8 | std::uint64_t{!explain_path.empty()} << 4 | static_cast<unsigned>(mode);
}

std::optional<Settings> read_settings(std::string_view drirc_mode) {
  Settings settings;
  if (!read_mode(drirc_mode, settings)) return std::nullopt;
  for (const auto word : std::views::split(environment("HALFWAVE_DEBUG"), ',')) {
    if (!read_debug_word({word.begin(), word.end()}, settings)) return std::nullopt;
  }
  settings.explain_path = environment("HALFWAVE_EXPLAIN");
  return settings;
}

}  // namespace halfwave
