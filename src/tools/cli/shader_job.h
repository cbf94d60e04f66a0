// SPDX-License-Identifier: MIT
// What `compile` and `stats` share: their options, and the way from a file to rows of statistics.
#pragma once

#include "tools/cli/driver.h"
#include "tools/stats/row.h"
#include "tools/vulkan/pipeline.h"

namespace halfwave::cli {

// One "--spec KEY=VALUE".
struct ConstantSetting {
  std::string key;  // a constant_id or a name
  std::string value;

  bool names(const vulkan::SpecConstant& constant) const;
  bool applies_to(const vulkan::Shader& shader) const;
};

class ShaderJob {
 public:
  std::vector<Option> options();

  // Checks the options and selects the driver, with its caches off. May start the program over.
  void prepare();

  // Opens the GPU in a child process, and returns its name and the driver's. Throws if no shader could compile.
  std::string probe() const;

  // The file's entry points, or the one that --entry names.
  std::vector<vulkan::Shader> load(const std::string& path, bool line_info = false) const;

  // Ignores constants that the shader does not have, as Vulkan does.
  stats::Row compile(const vulkan::Device& device, const vulkan::Shader& shader, const std::string& name,
                     vulkan::Capture capture) const;

  const std::vector<ConstantSetting>& constants() const { return constants_; }
  uint32_t timeout() const { return timeout_; }

 private:
  DriverChoice driver_;
  uint32_t wave_size_ = 0;
  std::string stage_;
  std::string entry_point_;
  std::vector<std::string> defines_;
  std::vector<std::string> include_folders_;
  std::vector<std::string> constant_arguments_;
  std::vector<ConstantSetting> constants_;
  uint32_t timeout_ = 120;
};

// For use inside an isolated job, which then fails with the driver's own words if that rejects a module.
vulkan::Device open_device();

}  // namespace halfwave::cli
