// SPDX-License-Identifier: MIT
#pragma once

#include <sys/types.h>

#include <set>

#include "support/memory_file.h"
#include "tools/check/program/records.h"
#include "tools/check/reference/contract.h"
#include "tools/check/run/protocol.h"

namespace halfwave::check {

struct Launch {
  std::vector<std::string> command;  // Ends with the path of halfwave-worker.
  std::string device_name;
  uint32_t timeout_seconds = 0;  // For each shader; 0 is no limit.
  bool count_rewrites = false;
  std::vector<std::string> variables{};  // NAME=VALUE, on top of this process's environment.
};

struct DeviceInfo {
  bool has(std::string_view feature) const { return features.contains(feature); }
  bool is_halfwave() const;
  // Whether Halfwave's own lowering makes the code, and heeds its costs, so that its instructions can be expected.
  bool lowers() const;
  bool is_fast() const;
  Contract contract() const;

  std::string name;
  std::string driver;
  std::string details;
  unsigned subgroup_size = 0;
  std::set<std::string, std::less<>> features;
  std::vector<std::string> rules;  // Every rewrite that the driver has, if they are counted.
};

struct Execution {
  Outcome outcome;
  std::string reason;  // Why it did not run.
  Records outputs;
  std::string disassembly;
  std::vector<std::string> rewrites;
  std::string log;  // What the driver and any layers printed.
};

// Runs programs in a child process, which it replaces after any failure.
class Worker {
 public:
  // Throws std::runtime_error if there is no such device.
  explicit Worker(Launch launch);
  ~Worker();

  const DeviceInfo& device() const { return device_; }
  Execution run(const Program& program, const Records& inputs, bool disassemble = false);
  // The GPU's time for all repeats of a demo kernel. Throws std::runtime_error if it cannot run.
  std::chrono::nanoseconds time_kernel(std::string_view kernel, uint32_t size, uint32_t repeats);

 private:
  void start();
  // Any failure becomes a reply that says so.
  Message ask(const Message& request);
  std::optional<Message> receive();
  // Says how the process ended.
  std::string stop(bool kill_it);

  Launch launch_;
  DeviceInfo device_;
  support::MemoryFile log_;
  pid_t process_ = 0;
  int socket_ = -1;
  bool timed_out_ = false;
};

}  // namespace halfwave::check
