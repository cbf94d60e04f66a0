// SPDX-License-Identifier: MIT

// Carries a sum round a loop in a wider form than the shader gave it, and finishes it once, afterwards.

#pragma once

#include <functional>
#include <map>
#include <vector>

#include "compiler/analysis/lanes.h"
#include "compiler/analysis/pressure.h"
#include "compiler/nir_pass.h"

namespace halfwave::sums {

// A loop's phi that nothing in the loop reads but one sum, whose result only the phi reads there.
struct Accumulator {
  Lane phi;
  nir_loop* loop;

  Lane initial() const;
};

class Accumulators {
 public:
  using Convert = std::function<nir_def*(nir_builder*, nir_def*)>;

  // Needs block indices and divergence information.
  explicit Accumulators(const PassContext& context);

  std::optional<Accumulator> find(Lane phi, Lane result) const;

  // Whether the loop can afford half a register more. Takes it if so.
  bool reserve(const Accumulator& accumulator);

  // Makes a phi of the wide form, and returns it. The old phi's readers get it back through `finish`.
  nir_def* widen(const Accumulator& accumulator, const Convert& start, const Convert& finish);
  void close(const Accumulator& accumulator, nir_def* wide_phi, nir_def* wide_result);

  // Moves each finishing instruction out of its loop. Call it once, last.
  void sink_finishes();

 private:
  const PassContext& context_;
  // Within the loop that computes the lane.
  LaneMap<unsigned> reads_in_loop_;
  // In half registers, by the loop's first block.
  std::map<unsigned, int> spare_;
  std::optional<Pressure> pressure_;
  struct Finish {
    Lane phi;
    nir_def* wide_phi;
    Convert finish;
  };
  std::vector<Finish> finishes_;
};

}  // namespace halfwave::sums
