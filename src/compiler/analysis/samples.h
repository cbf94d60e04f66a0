// SPDX-License-Identifier: MIT
// What an index is in the first lanes of a workgroup, for judging how its accesses fall.

#pragma once

#include <array>
#include <map>
#include <optional>

#include "compiler/analysis/lanes.h"

namespace halfwave {

// For compute shaders. Once the invocation IDs are arguments, only from GFX11 on, where they share a register. Needs
// divergence information.
class Samples {
 public:
  static constexpr unsigned kLanes = NIR_MAX_VEC_COMPONENTS;
  using Values = std::array<nir_const_value, kLanes>;

  // Of every `step`th lane.
  Samples(const nir_shader* nir, unsigned step) : nir_(nir), step_(step) {}

  // In the first pass of each loop, with 0 for what the lanes share. Nothing if it depends on data.
  std::optional<Values> of(Lane lane) { return of(lane, 0); }
  // Nothing unless it is integer arithmetic on constants and on what `index` comes from, so that no guess is in it.
  std::optional<Values> exactly(Lane lane, Lane index);

 private:
  std::optional<Values> of(Lane lane, unsigned depth);
  std::optional<Values> compute(Lane lane, unsigned depth);
  std::optional<Values> of_intrinsic(Lane lane, unsigned depth);

  const nir_shader* nir_;
  unsigned step_;
  std::map<Lane, std::optional<Values>> known_;
};

}  // namespace halfwave
