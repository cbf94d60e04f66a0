// SPDX-License-Identifier: MIT
// What `check` and `fuzz` share: how their worker processes reach a device.
#pragma once

#include "support/cores.h"
#include "tools/check/run/worker.h"
#include "tools/cli/driver.h"

namespace halfwave::cli {

// Quoted for a shell, if it needs that.
std::string shell_word(const std::string& word);

struct WorkerOptions {
  std::vector<Option> options();
  // Throws if the options contradict each other.
  check::Launch launch(const DriverChoice& driver) const;
  // The command that chooses the same device again, quoted for a shell.
  std::string command_line(std::string_view subcommand, const DriverChoice& driver) const;
  uint32_t threads() const { return jobs > 0 ? jobs : support::usable_cores(); }

  std::string device;
  bool system_driver = false;
  uint32_t jobs = 0;
  uint32_t timeout = 60;
};

check::Launch without_pass(check::Launch launch, std::string_view pass);

}  // namespace halfwave::cli
