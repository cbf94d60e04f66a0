// SPDX-License-Identifier: MIT
#include "tools/cli/worker_launch.h"

#include <fmt/core.h>

#include <cerrno>

namespace halfwave::cli {

std::string shell_word(const std::string& word) {
  constexpr char kPlain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
  if (word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char& c : word) quoted += c == '\'' ? "'\\''" : std::string_view(&c, 1);
  return quoted + "'";
}

check::Launch without_pass(check::Launch launch, std::string_view pass) {
  const char* debug = std::getenv("HALFWAVE_DEBUG");
  launch.variables.push_back(fmt::format("HALFWAVE_DEBUG=no-{},{}", pass, debug ? debug : ""));
  return launch;
}

std::vector<Option> WorkerOptions::options() {
  return {
      {"--device", &device, "NAME", "Use the GPU that has this in its name"},
      {"--system-driver", &system_driver, "", "Test the system's Vulkan driver in place of Halfwave"},
      {"-j,--jobs", &jobs, "N", "How many shaders to run at once; by default, one for each core"},
      {"--timeout", &timeout, "SECONDS", "Give up on a shader after this long; 0 for never"},
  };
}

check::Launch WorkerOptions::launch(const DriverChoice& driver) const {
  if (system_driver && !(driver.gpu.empty() && driver.mode.empty())) {
    throw std::runtime_error("--gpu and --mode are Halfwave's, so they do not go with --system-driver");
  }
  std::vector<std::string> command;
  if (!system_driver) {
    command = {std::filesystem::read_symlink("/proc/self/exe"), "run"};
    if (!driver.gpu.empty()) command.insert(command.end(), {"--gpu", driver.gpu});
    if (!driver.mode.empty()) command.insert(command.end(), {"--mode", driver.mode});
    command.emplace_back("--");
  }
  command.push_back(product_file("halfwave-worker"));
  return {command, device, timeout};
}

std::string WorkerOptions::command_line(std::string_view subcommand, const DriverChoice& driver) const {
  std::string line;
  for (const char* name : {"HALFWAVE_DRIVER", "HALFWAVE_DEBUG", "ACO_DEBUG"}) {
    if (const char* value = std::getenv(name)) line += fmt::format("{}={} ", name, shell_word(value));
  }
  line += fmt::format("{} {}", shell_word(program_invocation_name), subcommand);
  if (system_driver) line += " --system-driver";
  if (!driver.gpu.empty()) line += " --gpu " + driver.gpu;
  if (!device.empty()) line += " --device " + shell_word(device);
  if (!driver.mode.empty()) line += " --mode " + driver.mode;
  return line;
}

}  // namespace halfwave::cli
