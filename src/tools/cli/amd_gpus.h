// SPDX-License-Identifier: MIT
// Asks the kernel which AMD GPUs there are, since starting the driver would slow every launch.
#pragma once

#include <string>
#include <vector>

namespace halfwave::cli {

struct AmdGpu {
  std::string name;
  bool is_before_gfx8;
};

// Those that RADV can use.
std::vector<AmdGpu> find_amd_gpus();

}  // namespace halfwave::cli
