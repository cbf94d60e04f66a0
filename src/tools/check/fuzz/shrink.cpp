// SPDX-License-Identifier: MIT
#include "tools/check/fuzz/shrink.h"

#include <algorithm>

#include "tools/check/program/float_format.h"

namespace halfwave::check {
namespace {

constexpr unsigned kMaxAttempts = 3000;
constexpr Id kNone = UINT32_MAX;

// For each node, the start of the block around it. An end belongs to its own block, and a merge to the branch it
// follows.
std::vector<Id> enclosing_blocks(const Program& program) {
  std::vector<Id> blocks(program.nodes.size());
  std::vector<Id> open = {kNone};
  for (Id id = 0; id < program.nodes.size(); id++) {
    const Op op = program.nodes[id].op;
    blocks[id] = op == Op::Merge ? blocks[id - 1] : open.back();
    if (opens_block(op)) open.push_back(id);
    if (closes_block(op)) open.pop_back();
  }
  return blocks;
}

// The node that makes this one matter although nothing reads it, or kNone.
Id owner_of(const Program& program, const std::vector<Id>& blocks, Id id) {
  const Op op = program.nodes[id].op;
  if (op == Op::Write) return program.nodes[id].operands[0];
  if (closes_block(op) || divides_block(op)) return blocks[id];
  if (!is_jump(op)) return kNone;
  while (!is_loop(program.nodes[id].op)) id = blocks[id];
  return id;
}

std::vector<bool> live_nodes(const Program& program) {
  const std::vector<Id> blocks = enclosing_blocks(program);
  std::vector<std::vector<Id>> needs(program.nodes.size());
  for (Id id = 0; id < program.nodes.size(); id++) {
    needs[id].insert(needs[id].end(), program.nodes[id].operands.begin(), program.nodes[id].operands.end());
    needs[id].push_back(blocks[id]);
    if (const Id owner = owner_of(program, blocks, id); owner != kNone) needs[owner].push_back(id);
  }
  std::vector<bool> live(program.nodes.size());
  for (std::vector<Id> pending = program.outputs; !pending.empty();) {
    const Id id = pending.back();
    pending.pop_back();
    if (id == kNone || live[id]) continue;
    live[id] = true;
    pending.insert(pending.end(), needs[id].begin(), needs[id].end());
  }
  return live;
}

void for_each_use(Program& program, const std::function<void(Id&)>& visit) {
  for (Node& node : program.nodes) std::ranges::for_each(node.operands, visit);
  std::ranges::for_each(program.outputs, visit);
}

void redirect(Program& program, Id from, Id to) {
  for_each_use(program, [&](Id& use) { use = use == from ? to : use; });
}

Node constant_of(Type type, double number) {
  return {Op::Constant, type, {}, std::vector<uint64_t>(type.width, to_bits(type.scalar, number))};
}

// Makes the block's body run once, unconditionally.
void unwrap(Program& program, Id block) {
  const std::vector<Id> blocks = enclosing_blocks(program);
  // After a While, a carried value is what the pass made of it.
  const auto leave = [&](Id& use) {
    if (blocks[use] == block && program.nodes[use].op == Op::Carry) use = program.nodes[use].operands[1];
  };
  if (program.nodes[block].op == Op::While) {
    Id end = block;
    while (program.nodes[end].op != Op::EndLoop || blocks[end] != block) end++;
    for (Id id = end; id < program.nodes.size(); id++) std::ranges::for_each(program.nodes[id].operands, leave);
    std::ranges::for_each(program.outputs, leave);
  }
  for (Id id = block; id < program.nodes.size(); id++) {
    if (id != block && blocks[id] != block) continue;
    const Op op = program.nodes[id].op;
    if (op == Op::Carry || op == Op::Merge) redirect(program, id, program.nodes[id].operands[0]);
    if (op >= Op::Loop && (id == block || !opens_block(op))) {
      program.nodes[id] = constant_of(program.nodes[id].type, 0);
    }
  }
}

// Leaves a block or a statement without any effect on variables and loops.
void silence(Program& program, Id first) {
  for (Id id = first, depth = 0; id == first || depth > 0; id++) {
    const Op op = program.nodes[id].op;
    if (opens_block(op)) depth++;
    if (closes_block(op) && depth > 0) depth--;
    if (op == Op::Write || is_jump(op) || (id == first && divides_block(op))) program.nodes[id] = constant_of({}, 0);
  }
}

class Shrinker {
 public:
  Shrinker(Program program, const std::function<bool(const Program&)>& fails)
      : best_(std::move(program)), fails_(fails) {}

  Program run() {
    for (Program before; before != best_;) {
      before = best_;
      simplify_outputs();
      // Outer blocks first, since they hold the most.
      for (Id id = 0; id < best_.nodes.size(); id++) {
        if (opens_block(best_.nodes[id].op) || !yields_value(best_.nodes[id].op))
          attempt([&](Program& p) { silence(p, id); });
      }
      for (Id id = best_.nodes.size(); id-- > 0;) {
        if (id < best_.nodes.size()) simplify_node(id);
      }
      simplify_header();
    }
    return best_;
  }

 private:
  bool attempt(const std::function<void(Program&)>& change) {
    Program candidate = best_;
    change(candidate);
    if (candidate == best_ || why_malformed(candidate)) return false;
    candidate = without_dead_code(candidate);
    if (attempts_++ >= kMaxAttempts || !fails_(candidate)) return false;
    best_ = std::move(candidate);
    return true;
  }

  void simplify_outputs() {
    for (size_t n = best_.outputs.size(); n-- > 0;) {
      attempt([&](Program& p) { p.outputs.erase(p.outputs.begin() + n); });
    }
    // The fault may show in another value, which takes less to compute.
    for (size_t n = 0; n < best_.outputs.size(); n++) {
      for (Id id = 0; id < best_.nodes.size(); id++) {
        const Op op = best_.nodes[id].op;
        if (op <= Op::Constant || op == Op::Carry || op == Op::Variable || !yields_value(op)) continue;
        Program moved = best_;
        moved.outputs[n] = id;
        if (why_malformed(moved)) continue;
        const bool is_simpler =
            best_.nodes[best_.outputs[n]].op == Op::Carry || without_dead_code(moved).nodes.size() < best_.nodes.size();
        if (is_simpler && attempt([&](Program& p) { p = moved; })) break;
      }
    }
  }

  void simplify_node(Id id) {
    const Node node = best_.nodes[id];
    if (opens_block(node.op)) attempt([&](Program& p) { unwrap(p, id); });
    if (node.op == Op::Variable) attempt([&](Program& p) { p.nodes[id].literals = {1, 0}; });
    if (opens_block(node.op) || !yields_value(node.op) || node.op <= Op::Constant || node.op == Op::Variable) return;

    for (Id operand : node.operands) {
      if (best_.type_of(operand) == node.type && attempt([&](Program& p) { redirect(p, id, operand); })) return;
    }
    const auto become_input = [&](Program& p) {
      const auto invocation = std::ranges::find(p.nodes, Op::Invocation, &Node::op);
      if (invocation == p.nodes.end()) return;
      p.nodes[id] = {Op::Load, node.type, {static_cast<Id>(invocation - p.nodes.begin())}, {p.inputs.size()}};
      p.inputs.push_back({node.type, attempts_, p.is_exact ? Draw::Exact : Draw::Mixed});
    };
    if (attempt(become_input) || attempt([&](Program& p) { p.nodes[id] = constant_of(node.type, 1); })) return;
    attempt([&](Program& p) { p.nodes[id].precise = false; });
    attempt([&](Program& p) { p.nodes[id].relaxed = false; });
    attempt([&](Program& p) { p.nodes[id].fast_math.reset(); });
  }

  void simplify_header() {
    for (FloatControls Program::* controls : {&Program::f16_controls, &Program::f32_controls}) {
      attempt([&](Program& p) { (p.*controls).rounding = Rounding::Undeclared; });
      attempt([&](Program& p) { (p.*controls).denormals = Denormals::Undeclared; });
      attempt([&](Program& p) { (p.*controls).preserve_specials = false; });
    }
    attempt([](Program& p) { p.fast_math.reset(); });
    attempt([](Program& p) { p.workgroup_size = 64; });
    // Every chip has wave64, so the shader can then be run on all of them.
    attempt([](Program& p) { p.wave_size = p.wave_size == 0 ? 0 : 64; });
  }

  Program best_;
  const std::function<bool(const Program&)>& fails_;
  unsigned attempts_ = 0;
};

}  // namespace

Program without_dead_code(const Program& program) {
  const std::vector<bool> live = live_nodes(program);
  Program result = program;
  result.nodes.clear();
  // A Fetch reads them all.
  const bool keeps_inputs = program.uses(Op::Fetch);
  if (!keeps_inputs) result.inputs.clear();
  std::vector<Id> new_ids(program.nodes.size(), kNone);
  std::vector<Id> new_fields(program.inputs.size(), kNone);
  for (Id id = 0; id < program.nodes.size(); id++) {
    if (!live[id]) continue;
    new_ids[id] = result.nodes.size();
    Node& node = result.nodes.emplace_back(program.nodes[id]);
    if (node.op != Op::Load || keeps_inputs) continue;
    Id& field = new_fields[node.literals[0]];
    if (field == kNone) {
      field = result.inputs.size();
      result.inputs.push_back(program.inputs[node.literals[0]]);
    }
    node.literals[0] = field;
  }
  for_each_use(result, [&](Id& use) { use = new_ids[use]; });
  return result;
}

Program shrink(Program program, const std::function<bool(const Program&)>& fails) {
  return Shrinker(std::move(program), fails).run();
}

}  // namespace halfwave::check
