// SPDX-License-Identifier: MIT
// Which operations of a run are computed four at a time, one in each lane.

#pragma once

#include <array>
#include <map>
#include <vector>

#include "compiler/analysis/lanes.h"
#include "compiler/target/costs.h"

namespace halfwave::quads {

inline constexpr unsigned kQuad = 4;

// Like operations, none of which needs another. A short one repeats them.
struct Team {
  nir_alu_instr* of_lane(unsigned lane) const { return members[lane % members.size()]; }

  std::vector<nir_alu_instr*> members;
  bool is_spread = true;
};

// A register that some lanes take an operand from: a team's, or else a value that each lane has.
struct Part {
  bool is_in_place() const;
  auto operator<=>(const Part&) const = default;

  // Which one, from 1.
  unsigned team = 0;
  std::pair<unsigned, unsigned> value_key;
  // The lanes that take it.
  unsigned takers = 0;
  // For each of them, the team's lane.
  std::array<unsigned, kQuad> lanes = {0, 1, 2, 3};
};

class Plan {
 public:
  // `run` is in program order, and all of it is the same in each quad.
  Plan(std::span<nir_instr* const> run, const Costs& costs, bool spreads_all);

  Cost gain() const { return gain_; }
  // Each comes after all that it reads, and a team's members come together.
  const std::vector<nir_instr*>& order() const { return order_; }
  // From 1, or 0 unless a spread team computes it.
  unsigned team_of(const nir_instr* instr) const;
  const Team& team(unsigned number) const { return teams_[number - 1]; }
  unsigned lane_of(const nir_instr* instr) const;
  std::vector<Part> parts_of(const Team& team, unsigned operand) const;

 private:
  void form_teams();
  Cost cost() const;
  Cost cost_of(const nir_alu_instr* alu) const;
  bool needs_broadcast(nir_alu_instr* alu) const;

  const Costs& costs_;
  std::vector<nir_instr*> order_;
  std::vector<Team> teams_;
  // Has all of the run.
  std::map<const nir_instr*, unsigned> teams_by_member_;
  Cost gain_ = 0;
};

inline Lane operand_of(const nir_alu_instr* alu, unsigned operand) {
  return {alu->src[operand].src.ssa, alu->src[operand].swizzle[0]};
}

}  // namespace halfwave::quads
