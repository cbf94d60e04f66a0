// SPDX-License-Identifier: MIT
// Runs jobs in child processes, so that a crash or a leak in the driver ends with its job.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace halfwave::support {

struct Outcome {
  bool succeeded;
  std::string text;  // what the job returned, or why it failed
};

struct JobLimits {
  uint32_t at_once = 1;
  uint32_t seconds_each = 0;  // 0 for no limit
};

// Runs job(0) to job(count - 1). `finished` is called in this process, as each ends.
void run_isolated(size_t count, JobLimits limits, const std::function<std::string(size_t)>& job,
                  const std::function<void(size_t, Outcome)>& finished);

// Runs one job, and throws std::runtime_error if it fails.
std::string run_isolated(uint32_t seconds, const std::function<std::string()>& job);

// Ends the current job as an exception would, from where none can be thrown.
[[noreturn]] void fail_job(const std::string& message);

}  // namespace halfwave::support
