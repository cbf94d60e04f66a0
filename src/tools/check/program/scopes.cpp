// SPDX-License-Identifier: MIT
#include "tools/check/program/scopes.h"

#include <algorithm>

namespace halfwave::check {

constexpr unsigned kMaxDepth = 6;

bool Scopes::admits(Id id) {
  if (!is_in_place(id)) return false;
  visible_[id] = yields_value(program_.nodes[id].op);
  return true;
}

void Scopes::hide_branch() {
  if (closed_end_ > 0 && op_of(closed_) == Op::If) hide(closed_.start, closed_end_);
}

bool Scopes::is_in_place(Id id) {
  const Node& node = program_.nodes[id];
  const Op previous = id > 0 ? program_.nodes[id - 1].op : Op::Constant;
  const bool follows_branch = previous == Op::EndIf || previous == Op::Merge;
  if (node.op != Op::Merge && follows_branch) hide_branch();
  if (node.op == Op::Carry) {
    return (is_loop(previous) || previous == Op::Carry) && is_visible(node.operands[0]) &&
           node.operands[0] < open_.back().start;
  }
  if (!std::ranges::all_of(node.operands, [&](Id operand) { return is_visible(operand); })) return false;

  switch (node.op) {
    case Op::Loop:
    case Op::While:
    case Op::If:
    case Op::Switch: open_.push_back({id}); return open_.size() <= kMaxDepth;
    case Op::Else: return start_case(Op::If, 0, id);
    case Op::Case: return start_case(Op::Switch, node.literals[0], id);
    case Op::EndLoop: return (close(Op::Loop, id) || close(Op::While, id)) && end_loop();
    case Op::EndIf: return close(Op::If, id);
    case Op::EndSwitch: return start_case(Op::Switch, UINT64_MAX, id) && close(Op::Switch, id);
    case Op::Merge:
      return follows_branch && closed_.cases.empty() && node.operands[0] < closed_end_ &&
             node.operands[1] < closed_.start;
    case Op::Break:
    case Op::Continue: return admits_jump();
    case Op::Lookup:
    case Op::Transpose:
    case Op::Variable: return open_.empty();
    case Op::Exchange: return admits_barrier();
    default:
      // Even maximal reconvergence leaves open which invocations run a case together.
      return !is_subgroup_operation(node.op) ||
             std::ranges::none_of(open_, [&](const Block& block) { return op_of(block) == Op::Switch; });
  }
}

bool Scopes::start_case(Op opener, uint64_t value, Id id) {
  if (!is_in(opener)) return false;
  hide(open_.back().start, id);
  return open_.back().cases.insert(value).second;
}

bool Scopes::close(Op opener, Id end) {
  if (!is_in(opener)) return false;
  closed_ = std::move(open_.back());
  closed_end_ = end;
  open_.pop_back();
  return true;
}

bool Scopes::end_loop() {
  Id id = closed_.start + 1;
  for (; program_.nodes[id].op == Op::Carry; id++) {
    if (closed_.has_jump || !is_visible(program_.nodes[id].operands[1])) return false;
  }
  if (op_of(closed_) == Op::While || closed_.has_jump) hide(id, closed_end_);
  return !(closed_.has_jump && closed_.has_barrier);
}

bool Scopes::admits_jump() {
  const auto loop =
      std::find_if(open_.rbegin(), open_.rend(), [&](const Block& block) { return is_loop(op_of(block)); });
  if (loop != open_.rend()) loop->has_jump = true;
  return loop != open_.rend();
}

// A barrier needs every invocation to reach it.
bool Scopes::admits_barrier() {
  for (Block& block : open_) block.has_barrier = true;
  return std::ranges::all_of(open_, [&](const Block& block) {
    if (!is_loop(op_of(block))) return false;
    const Node& count = program_.nodes[program_.nodes[block.start].operands[0]];
    return count.op == Op::Constant || (count.op == Op::Load && program_.nodes[count.operands[0]].op == Op::GroupStart);
  });
}

}  // namespace halfwave::check
