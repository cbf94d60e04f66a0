// SPDX-License-Identifier: MIT

#include "compiler/hooks/settings.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <ranges>
#include <string>

#include "compiler/aco/pipeline.h"
#include "compiler/hooks/attempts.h"
#include "compiler/hooks/remarks.h"
#include "compiler/nir/pipeline.h"

namespace halfwave {
namespace {

std::string_view environment(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

void complain(const std::string& message) { std::fprintf(stderr, "halfwave: %s\n", message.c_str()); }

std::string debug_help() {
  std::string help =
      "HALFWAVE_DEBUG takes a comma-separated list of:\n  nir: print NIR around each pass"
      "\n  eager: make every legal rewrite, whatever it costs";
  for (const PassName& pass : all_passes()) {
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
  const std::vector<PassName> passes = all_passes();
  const auto pass = std::ranges::find(passes, word.starts_with("no-") ? word.substr(3) : "", &PassName::name);
  if (pass != passes.end()) {
    settings.disabled_passes.push_back(pass->name);
  } else if (word == "nir") {
    settings.dump_nir = true;
  } else if (word == "eager") {
    settings.eager = true;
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

std::vector<PassName> all_passes() {
  std::vector<PassName> passes = nir_pass_names();
  std::ranges::copy(machine::pass_names(), std::back_inserter(passes));
  passes.push_back(kRetryPass);
  return passes;
}

std::uint64_t cache_key(const Settings& settings) {
  auto key = static_cast<std::uint64_t>(settings.mode);
  key = key << 1 | settings.eager;
  // Explaining keeps line numbers in NIR, which pipeline libraries store.
  key = key << 1 | (settings.remarks != nullptr);
  for (const PassName& pass : all_passes()) key = key << 1 | settings.runs(pass);
  return key;
}

std::optional<Settings> read_settings(std::string_view drirc_mode) {
  Settings settings;
  if (!read_mode(drirc_mode, settings)) return std::nullopt;
  for (const auto word : std::views::split(environment("HALFWAVE_DEBUG"), ',')) {
    if (!read_debug_word({word.begin(), word.end()}, settings)) return std::nullopt;
  }
  if (const std::string_view path = environment("HALFWAVE_EXPLAIN"); !path.empty()) {
    settings.remarks = std::make_shared<RemarkFile>(std::string(path));
  }
  return settings;
}

}  // namespace halfwave
