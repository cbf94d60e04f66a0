// SPDX-License-Identifier: MIT
// The instructions that each shader executed.
#pragma once

#include <string>
#include <vector>

#include "vgpu/isa/wave.h"

namespace halfwave::vgpu {

struct Work {
  u64 dispatches = 0;
  u64 waves = 0;
  u64 invocations = 0;
  Counts instructions{};

  Work& operator+=(const Work& more);
};

class Profile {
 public:
  void add(u64 shader_hash, unsigned lanes, const Work& work);

  // Adds these counts to those in a CSV file, under a lock that other threads and processes respect.
  void merge_into(const std::string& path) const;

 private:
  struct Entry {
    u64 shader_hash;
    unsigned lanes;
    Work work;
  };

  void add_csv(std::string_view text);
  std::string csv() const;

  std::vector<Entry> entries_;
};

}  // namespace halfwave::vgpu
