// SPDX-License-Identifier: MIT
// halfwave run: any Vulkan program, on our driver.
#include <fmt/core.h>

#include "tools/cli/amd_gpus.h"
#include "tools/cli/driver.h"
#include "tools/cli/files.h"
#include "tools/cli/recording.h"
#include "tools/cli/supervise.h"
#include "tools/cli/terminal.h"
#include "vgpu/chips.h"

namespace halfwave::cli {
namespace {

namespace fs = std::filesystem;

// Only warnings: the command may not need a GPU. But some programs fall back to the CPU without a word.
void warn_of_gpus(const DriverChoice& driver, bool is_virtual) {
  const std::vector<AmdGpu> gpus =
      driver.gpu.empty() ? find_amd_gpus()
                         : std::vector<AmdGpu>{{"the virtual " + driver.gpu, !vgpu::find_executed_chip(driver.gpu)}};
  if (gpus.empty() && !is_virtual && !std::getenv("HALFWAVE_DRIVER")) {
    complain("warning: no AMD GPU was found; to use a virtual one, name a chip, as in --gpu navi21");
  }
  const char* mode = std::getenv("HALFWAVE");
  if (mode && mode == std::string_view("off")) return;
  for (const AmdGpu& gpu : gpus) {
    if (gpu.is_before_gfx8)
      complain(fmt::format("warning: {} is older than GFX8, and gets stock RADV's code", gpu.name));
  }
}

// Ctrl-C is the usual way to stop a server, so what was recorded counts however the command ends.
int record_statistics(const std::vector<std::string>& command, const std::string& path) {
  const OutputFile output(path);
  const Recording recording;
  const int status = supervise(command);
  const std::vector<stats::Row> rows = recording.rows();
  if (rows.empty() && status != 0) {
    complain(fmt::format("the command failed before it compiled a pipeline, so {} was not written", path));
  } else {
    output.write(stats::to_csv(rows));
    complain(fmt::format("wrote {} to {}", count_of(rows.size(), "shader"), path));
  }
  return status;
}

class Run : public Subcommand {
 public:
  std::vector<Option> options() override {
    return {
        driver_.gpu_option(),
        driver_.mode_option(),
        {"--stats", &stats_, "FILE", "Write the statistics of every pipeline that the command compiles, as CSV"},
        {"--profile", &profile_, "FILE", "Count the instructions that each shader executes on the virtual GPU, as CSV"},
        {"--budget", &budget_, "N", "Stop a workgroup on the virtual GPU after this many instructions"},
    };
  }

  std::vector<std::string>* command_line() override { return &command_; }

  int run() override {
    const bool is_virtual = !driver_.gpu.empty() || std::getenv("HALFWAVE_GPU");
    if (!is_virtual && (!profile_.empty() || budget_ > 0)) {
      throw std::runtime_error("--profile and --budget need a virtual GPU; name a chip with --gpu");
    }
    export_driver(driver_);
    if (!profile_.empty()) {
      OutputFile(profile_).write("");  // each process adds its counts to those in the file
      setenv("HALFWAVE_PROFILE", fs::absolute(profile_).c_str(), true);
    }
    if (budget_ > 0) setenv("HALFWAVE_BUDGET", std::to_string(budget_).c_str(), true);
    warn_of_gpus(driver_, is_virtual);
    return stats_.empty() ? become(command_) : imitate(record_statistics(command_, stats_));
  }

 private:
  DriverChoice driver_;
  std::string stats_;
  std::string profile_;
  uint64_t budget_ = 0;
  std::vector<std::string> command_;
};

Registration<Run> registration("run", "Run a Vulkan program on Halfwave's driver");

}  // namespace
}  // namespace halfwave::cli
