// SPDX-License-Identifier: MIT
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "tools/vulkan/device.h"

namespace halfwave::vulkan {

// Both kinds are mapped and coherent.
enum class Memory {
  Host,   // quick for the CPU to read back
  Video,  // quick for the GPU, where the CPU can map its memory
};

// A storage or uniform buffer, which starts out as zeroes.
class Buffer {
 public:
  Buffer(const Device& device, size_t bytes, Memory memory = Memory::Host);

  template <typename T>
  static Buffer holding(const Device& device, const std::vector<T>& values, Memory memory = Memory::Host) {
    Buffer buffer(device, values.size() * sizeof(T), memory);
    std::ranges::copy(values, buffer.as<T>().begin());
    return buffer;
  }

  template <typename T>
  std::span<T> as() const {
    return {static_cast<T*>(mapping_), bytes_ / sizeof(T)};
  }
  std::span<std::byte> bytes() const { return as<std::byte>(); }
  VkBuffer handle() const { return buffer_.get(); }

 private:
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  size_t bytes_;
  void* mapping_ = nullptr;
};

}  // namespace halfwave::vulkan
