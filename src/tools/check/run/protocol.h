// SPDX-License-Identifier: MIT
// What passes between a Worker and its process. Only that process touches Vulkan, so a crash or a lost device
// costs one shader, and each chip and mode can have an environment of its own.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace halfwave::check {

using Message = std::vector<std::string>;

bool send_message(int socket, const Message& message);
// Has no value if the other side has gone, or is silent until the deadline.
std::optional<Message> receive_message(int socket, std::optional<std::chrono::steady_clock::time_point> deadline = {});

// The fields of each message, in order.
enum Greeting : uint8_t {
  kGreetingError,
  kDeviceName,
  kDriverInfo,
  kDeviceDetails,
  kSubgroupSize,
  kFeatures,
  kRules,
  kGreetingSize
};
// A request names either a program or a demo kernel.
enum Request : uint8_t { kProgram, kInputs, kWantsDisassembly, kKernel, kKernelSize, kRepeats, kRequestSize };
enum Reply : uint8_t { kOutcome, kReason, kOutputs, kDisassembly, kRewrites, kNanoseconds, kReplySize };

enum class Outcome : char { Ran = 'r', Unsupported = 'u', Failed = 'f' };

// Beside Vulkan's own features, the greeting names these.
inline constexpr char kWave32[] = "wave32";
inline constexpr char kWave64[] = "wave64";

}  // namespace halfwave::check
