// SPDX-License-Identifier: MIT
// Runs a workgroup in lockstep, node by node, since its invocations trade values.
#include "tools/check/reference/evaluate.h"

#include <algorithm>
#include <span>

#include "tools/check/reference/operations.h"

namespace halfwave::check {
namespace {

class Workgroup {
 public:
  Workgroup(const Program& program, const Records& inputs, const Contract& contract)
      : program_(program), inputs_(inputs), values_(program.nodes.size()) {
    operations_.reserve(program.nodes.size());
    for (Id id = 0; id < program.nodes.size(); id++) {
      operations_.emplace_back(program, program.nodes[id], contract);
      values_[id].resize(program.workgroup_size * program.type_of(id).width);
    }
  }

  bool run(uint32_t first_invocation) {
    start_ = first_invocation;
    Lanes all(program_.workgroup_size);
    for (uint32_t lane = 0; lane < all.size(); lane++) all[lane] = lane;
    run_block(0, all);
    return predictable_;
  }

  void append_outputs(std::vector<Allowed>& allowed) {
    for (uint32_t lane = 0; lane < program_.workgroup_size; lane++) {
      for (Id output : program_.outputs) {
        const Type type = program_.type_of(output);
        for (const Component& value : std::span(at(output, lane), type.width)) {
          if (is_float(type.scalar)) {
            allowed.push_back({value.real.stored, value.real.may_be_nan, value.real.defined});
          } else {
            allowed.push_back(
                {Interval::point(from_bits(type.scalar, value.bits.value_or(0))), false, value.bits.has_value()});
          }
        }
      }
    }
  }

 private:
  using Lanes = std::vector<uint32_t>;

  Component* at(Id id, uint32_t lane) { return &values_[id][lane * program_.type_of(id).width]; }
  void copy(Id from, uint32_t from_lane, Id to, uint32_t to_lane) {
    std::copy_n(at(from, from_lane), program_.type_of(to).width, at(to, to_lane));
  }

  // Returns the node that ends the block.
  Id run_block(Id id, const Lanes& lanes) {
    for (; id < program_.nodes.size(); id++) {
      switch (program_.nodes[id].op) {
        case Op::EndLoop:
        case Op::EndIf: return id;
        case Op::Loop:
        case Op::While: id = run_loop(id, lanes); break;
        case Op::If: id = run_branch(id, lanes); break;
        case Op::Constant:
          if (start_ == 0) fill_constant(id);
          break;
        default:
          for (uint32_t lane : lanes) run_node(id, lane);
      }
    }
    return id;
  }

  void fill_constant(Id id) {
    for (uint32_t lane = 0; lane < program_.workgroup_size; lane++) operations_[id].apply({}, at(id, lane));
  }

  Id run_loop(Id loop, Lanes lanes) {
    const Node& node = program_.nodes[loop];
    Id body = loop + 1;
    while (program_.nodes[body].op == Op::Carry) body++;
    const auto leave_before = [&](uint64_t pass) {
      std::erase_if(lanes, [&](uint32_t lane) {
        const std::optional<uint64_t> count = at(node.operands[0], lane)->bits;
        predictable_ &= count.has_value();
        return pass >= std::min(count.value_or(0), node.literals[0]);
      });
    };
    for (uint64_t pass = 0;; pass++) {
      for (uint32_t lane : lanes) {
        // Phis copy in parallel.
        std::vector<Component> carried;
        for (Id carry = loop + 1; carry < body; carry++) {
          const Component* source = at(program_.nodes[carry].operands[pass == 0 ? 0 : 1], lane);
          carried.insert(carried.end(), source, source + program_.type_of(carry).width);
        }
        const Component* next = carried.data();
        for (Id carry = loop + 1; carry < body; next += program_.type_of(carry++).width) {
          std::copy_n(next, program_.type_of(carry).width, at(carry, lane));
        }
        at(loop, lane)->bits = pass;
      }
      if (node.op == Op::While) leave_before(pass);
      const Id end = run_block(body, lanes);
      if (node.op == Op::Loop) leave_before(pass + 1);
      if (lanes.empty()) return end;
    }
  }

  // Returns the last of the merges.
  Id run_branch(Id branch, const Lanes& lanes) {
    const auto condition = [&](uint32_t lane) { return at(program_.nodes[branch].operands[0], lane)->bits; };
    Lanes taken = lanes;
    std::erase_if(taken, [&](uint32_t lane) { return condition(lane) != 1; });
    Id id = run_block(branch + 1, taken);
    while (id + 1 < program_.nodes.size() && program_.nodes[id + 1].op == Op::Merge) {
      const Node& merge = program_.nodes[++id];
      for (uint32_t lane : lanes) {
        if (condition(lane)) {
          operations_[id].apply({at(merge.operands[condition(lane) == 1 ? 0 : 1], lane)}, at(id, lane));
        } else {
          std::fill_n(at(id, lane), merge.type.width, Component{});
        }
      }
    }
    return id;
  }

  void read_memory(Id id, uint32_t lane) {
    const Node& node = program_.nodes[id];
    const std::optional<uint64_t> index = at(node.operands.back(), lane)->bits;
    if (index && node.op == Op::Exchange) return copy(node.operands[0], *index % program_.workgroup_size, id, lane);
    for (unsigned n = 0; n < node.type.width; n++) {
      const uint32_t record = index.value_or(0) % program_.invocations;
      at(id, lane)[n] =
          index ? Component::exactly(node.type.scalar, inputs_.get(record, node.literals[0], n)) : Component{};
    }
  }

  void run_node(Id id, uint32_t lane) {
    const Node& node = program_.nodes[id];
    Component* result = at(id, lane);
    switch (node.op) {
      case Op::Invocation: result->bits = start_ + lane; return;
      case Op::GroupStart: result->bits = start_; return;
      case Op::Exchange:
      case Op::Load: return read_memory(id, lane);
      default: {
        std::array<const Component*, kMaxWidth> operands{};
        for (size_t n = 0; n < node.operands.size(); n++) operands[n] = at(node.operands[n], lane);
        operations_[id].apply(operands, result);
      }
    }
  }

  const Program& program_;
  const Records& inputs_;
  std::vector<Operation> operations_;
  std::vector<std::vector<Component>> values_;  // By node, then lane and component.
  uint32_t start_ = 0;
  bool predictable_ = true;
};

}  // namespace

std::optional<std::vector<Allowed>> evaluate(const Program& program, const Records& inputs, const Contract& contract) {
  Workgroup workgroup(program, inputs, contract);
  std::vector<Allowed> allowed;
  for (uint32_t start = 0; start < program.invocations; start += program.workgroup_size) {
    if (!workgroup.run(start)) return std::nullopt;
    workgroup.append_outputs(allowed);
  }
  return allowed;
}

size_t count_defined(const std::vector<Allowed>& allowed) { return std::ranges::count_if(allowed, &Allowed::defined); }

}  // namespace halfwave::check
