// SPDX-License-Identifier: MIT
// The start of a generated kernel, and its phases that walk through no buffer: shared memory, subgroups and weights.
#pragma once

#include "tools/check/fuzz/generate.h"
#include "tools/check/program/builder.h"
#include "tools/check/program/random.h"

namespace halfwave::check {

class Kernel {
 public:
  Kernel(uint64_t seed, const Features& features);

 protected:
  static constexpr unsigned kMaxPasses = 5;

  Value number(double of) { return b_.constant(Scalar::U32, of); }
  static Value mix(Value hash, Value value) { return hash * 33 ^ value; }
  double power(int least, int most) { return 1 << random_.between(least, most); }
  Value divergent_count() { return random_.percent(50) ? passes_ : (passes_ & 3) + (lane_ & random_.pick({1, 3})); }

  // Each adds a phase, with outputs of its own.
  void tile_of_results();
  void option();
  void halves();
  void turned_tile();
  void columns();
  void settled_table();
  void packed_weights();
  void reductions();
  void lookups();
  void dots();
  void rows_of_sums();
  void packed_table();
  void flag();
  void count_of_passes();

  Builder b_;
  Random random_;
  Value lane_, row_, passes_, data_;
  Values sizes_;
  // Of all inputs.
  unsigned bytes_ = 0;

 private:
  Value constant_table();

  bool has_subgroups_;
};

}  // namespace halfwave::check
