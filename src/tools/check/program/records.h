// SPDX-License-Identifier: MIT
// The buffers that a program reads and writes: arrays of records in std430 layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tools/check/program/program.h"

namespace halfwave::check {

struct RecordLayout {
  explicit RecordLayout(std::vector<Type> types);

  std::vector<Type> fields;
  std::vector<uint32_t> offsets;
  uint32_t stride = 0;
};

RecordLayout input_layout(const Program& program);
RecordLayout output_layout(const Program& program);

struct Records {
  // Starts as a pattern that no case expects, so that a result which is never written fails.
  Records(RecordLayout of, uint32_t count);

  uint64_t get(uint32_t record, size_t field, unsigned component) const;
  void set(uint32_t record, size_t field, unsigned component, uint64_t bits);

  RecordLayout layout;
  std::vector<uint8_t> bytes;

 private:
  size_t position(uint32_t record, size_t field, unsigned component) const;
};

// The program's input buffer. A field depends on its own seed alone, so it survives shrinking.
Records draw_inputs(const Program& program);

}  // namespace halfwave::check
