// SPDX-License-Identifier: MIT
// Runs one shader in several modes of one device, against the reference.
#pragma once

#include <list>
#include <map>

#include "tools/check/fuzz/generate.h"
#include "tools/check/run/worker.h"

namespace halfwave::check {

struct ModeLaunch {
  std::string mode;
  Launch launch;
  // Mode off is stock RADV, whose faults are only counted while Halfwave's modes are being tested.
  bool is_under_test = true;
  // Another device, which comes last, and runs the shader at its own subgroup size.
  bool is_other_device = false;
};

struct Fault {
  std::string mode;
  std::string description;
  Program program;  // Shrunk, if that was asked for.
};

struct Trial {
  bool supported = true;
  std::vector<Fault> faults;
  bool baseline_is_wrong = false;
  bool ran_on_other_device = false;
  size_t results = 0;          // Summed over the modes,
  size_t defined_results = 0;  // as are those that Vulkan constrains.
  std::map<std::string, size_t> rewrites;
  std::string log;
};

class Bench {
 public:
  explicit Bench(const std::vector<ModeLaunch>& modes);

  Features features() const;
  std::vector<std::string> rules() const;
  // Shrinks the first fault, if `shrinks`.
  Trial try_program(const Program& written, bool shrinks);

 private:
  struct Mode : ModeLaunch {
    explicit Mode(const ModeLaunch& from) : ModeLaunch(from), worker(from.launch) {}

    Worker worker;
  };

  std::list<Mode> modes_;
};

}  // namespace halfwave::check
