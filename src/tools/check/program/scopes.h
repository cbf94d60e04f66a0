// SPDX-License-Identifier: MIT
// Follows which values can be used and which nodes may come next, node by node.
#pragma once

#include <set>

#include "tools/check/program/program.h"

namespace halfwave::check {

class Scopes {
 public:
  explicit Scopes(const Program& program) : program_(program), visible_(program.nodes.size()) {}

  // The node must be well typed.
  bool admits(Id id);
  // Ends the merges of a branch that has just closed.
  void hide_branch();

  bool is_visible(Id id) const { return id < visible_.size() && visible_[id]; }
  bool is_closed() const { return open_.empty(); }

 private:
  struct Block {
    Id start = 0;
    std::set<uint64_t> cases{};  // An Else counts as one.
    bool has_jump = false;
    bool has_barrier = false;
  };

  bool is_in_place(Id id);
  bool is_in(Op opener) const { return !open_.empty() && op_of(open_.back()) == opener; }
  Op op_of(const Block& block) const { return program_.nodes[block.start].op; }
  void hide(Id from, Id to) { std::fill(visible_.begin() + from, visible_.begin() + to, false); }
  bool start_case(Op opener, uint64_t value, Id id);
  bool close(Op opener, Id end);
  bool end_loop();
  bool admits_jump();
  bool admits_barrier();

  const Program& program_;
  std::vector<bool> visible_;
  std::vector<Block> open_;
  Block closed_;
  Id closed_end_ = 0;
};

}  // namespace halfwave::check
