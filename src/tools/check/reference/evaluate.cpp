// SPDX-License-Identifier: MIT
// Runs a workgroup in lockstep, node by node, since its invocations trade values.
#include "tools/check/reference/evaluate.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <span>

#include "tools/check/reference/operations.h"
#include "tools/check/reference/subgroups.h"

namespace halfwave::check {
namespace {

class Workgroup {
 public:
  Workgroup(const Program& program, const Records& inputs, const Contract& contract)
      : program_(program),
        inputs_(inputs),
        subgroup_size_(program.wave_size > 0 ? program.wave_size : contract.subgroup_size),
        values_(program.nodes.size()),
        is_filled_(program.nodes.size()) {
    operations_.reserve(program.nodes.size());
    for (Id id = 0; id < program.nodes.size(); id++) {
      operations_.emplace_back(program, program.nodes[id], contract);
      const Node& node = program.nodes[id];
      const size_t elements = node.op == Op::Variable ? node.literals[0] : yields_value(node.op);
      values_[id].resize(elements * program.workgroup_size * node.type.width);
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

  Component* element(const Node& access, uint32_t lane) {
    const Id variable = access.operands[0];
    const uint64_t index = decided(access.operands[1], lane) % program_.nodes[variable].literals[0];
    return at(variable, index * program_.workgroup_size + lane);
  }

  // For a value that steers control, or that says what is overwritten.
  uint64_t decided(Id id, uint32_t lane) {
    predictable_ &= at(id, lane)->bits.has_value();
    return at(id, lane)->bits.value_or(0);
  }

  // Moves the lanes for which `moves` holds to the end of `to`.
  template <typename Predicate>
  static void move_lanes(Lanes& from, Lanes& to, Predicate moves) {
    const auto moved = std::stable_partition(from.begin(), from.end(), std::not_fn(moves));
    to.insert(to.end(), moved, from.end());
    from.erase(moved, from.end());
  }

  static void rejoin(Lanes& lanes, const Lanes& others) {
    lanes.insert(lanes.end(), others.begin(), others.end());
    std::ranges::sort(lanes);
  }

  // Returns the node that ends or divides the block. Lanes that jump are taken out of `lanes`.
  Id run_block(Id id, Lanes& lanes) {
    for (; id < program_.nodes.size(); id++) {
      const Node& node = program_.nodes[id];
      if (closes_block(node.op) || divides_block(node.op)) return id;
      if (is_loop(node.op)) {
        id = run_loop(id, lanes);
      } else if (node.op == Op::If) {
        id = run_branch(id, lanes);
      } else if (node.op == Op::Switch) {
        id = run_switch(id, lanes);
      } else if (is_jump(node.op)) {
        Lanes broken;
        move_lanes(lanes, node.op == Op::Break ? broken : continued_.back(),
                   [&](uint32_t lane) { return decided(node.operands[0], lane) != 0; });
      } else if (node.op == Op::Constant) {
        if (!is_filled_[id]) fill_constant(id);
      } else {
        is_subgroup_operation(node.op) ? run_subgroups(id, lanes) : run_lanes(id, lanes);
        if (program_.is_exact && is_float(node.type.scalar)) require_exact(id, lanes);
      }
    }
    return id;
  }

  void require_exact(Id id, const Lanes& lanes) {
    for (uint32_t lane : lanes) {
      for (const Component& value : std::span(at(id, lane), program_.type_of(id).width)) {
        const Interval& values = value.real.stored;
        predictable_ &= value.real.defined && values.is_point() && values.magnitude() <= kMaxExactFloat &&
                        values.lo == std::trunc(values.lo);
      }
    }
  }

  void run_lanes(Id id, const Lanes& lanes) {
    for (uint32_t lane : lanes) run_node(id, lane);
  }

  void run_subgroups(Id id, const Lanes& lanes) {
    const Node& node = program_.nodes[id];
    for (auto first = lanes.begin(); first != lanes.end();) {
      const auto end = std::lower_bound(first, lanes.end(), (*first / subgroup_size_ + 1) * subgroup_size_);
      apply_to_subgroup(program_, node, {first, end}, values_[node.operands[0]], values_[node.operands.back()],
                        values_[id]);
      first = end;
    }
  }

  void fill_constant(Id id) {
    is_filled_[id] = true;
    for (uint32_t lane = 0; lane < program_.workgroup_size; lane++) operations_[id].apply({}, at(id, lane));
  }

  Id run_loop(Id loop, Lanes lanes) {
    const Node& node = program_.nodes[loop];
    Id body = loop + 1;
    while (program_.nodes[body].op == Op::Carry) body++;
    const auto leave_before = [&](uint64_t pass) {
      std::erase_if(lanes,
                    [&](uint32_t lane) { return pass >= std::min(decided(node.operands[0], lane), node.literals[0]); });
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
      continued_.emplace_back();
      const Id end = run_block(body, lanes);
      rejoin(lanes, continued_.back());
      continued_.pop_back();
      if (node.op == Op::Loop) leave_before(pass + 1);
      if (lanes.empty()) return end;
    }
  }

  // Returns the last of the merges.
  Id run_branch(Id branch, Lanes& lanes) {
    const auto condition = [&](uint32_t lane) { return at(program_.nodes[branch].operands[0], lane)->bits; };
    Lanes taken;
    move_lanes(lanes, taken, [&](uint32_t lane) { return condition(lane) == 1; });
    Id id = run_block(branch + 1, taken);
    if (program_.nodes[id].op == Op::Else) id = run_block(id + 1, lanes);
    rejoin(lanes, taken);
    // Merges can say that they are undefined. Other effects cannot.
    const auto has_effect = [](Op op) { return op == Op::Write || is_jump(op) || is_subgroup_operation(op); };
    if (std::ranges::any_of(std::span(program_.nodes).subspan(branch, id - branch), has_effect, &Node::op)) {
      predictable_ &= std::ranges::all_of(lanes, [&](uint32_t lane) { return condition(lane).has_value(); });
    }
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

  Id run_switch(Id start, Lanes& lanes) {
    const Id selector = program_.nodes[start].operands[0];
    const auto selects = [&](Id arm) {
      return [&, arm](uint32_t lane) { return decided(selector, lane) == program_.nodes[arm].literals[0]; };
    };
    Lanes waiting;
    for (Id arm : arms_of(program_, start)) move_lanes(lanes, waiting, selects(arm));

    Lanes finished;
    Id id = run_block(start + 1, lanes);
    for (; program_.nodes[id].op == Op::Case; id = run_block(id + 1, lanes)) {
      if (program_.nodes[id].literals[1] == 0) move_lanes(lanes, finished, [](uint32_t) { return true; });
      move_lanes(waiting, lanes, selects(id));
    }
    rejoin(lanes, finished);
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

  // Vulkan leaves open a vector that is partly past the end, and an offset past 32 bits.
  void fetch(Id id, uint32_t lane) {
    const Node& node = program_.nodes[id];
    const uint64_t bytes = bit_size(node.type.scalar) / 8, size = inputs_.bytes.size();
    const uint64_t start = decided(node.operands[0], lane) * node.literals[0] + node.literals[1];
    const bool is_inside = start + bytes * node.type.width <= size;
    predictable_ &= is_inside || program_.is_robust;
    for (unsigned n = 0; n < node.type.width; n++) {
      uint64_t bits = 0;
      if (is_inside) std::memcpy(&bits, &inputs_.bytes[start + n * bytes], bytes);
      at(id, lane)[n] = is_inside || (start >= size && start <= UINT32_MAX) ? Component::exactly(node.type.scalar, bits)
                                                                            : Component{};
    }
  }

  void dot_bytes(Id id, uint32_t lane) {
    const Node& node = program_.nodes[id];
    const std::optional<uint64_t> a = at(node.operands[0], lane)->bits, b = at(node.operands[1], lane)->bits;
    const auto byte = [](uint64_t word, unsigned shift, bool is_signed) {
      return integer_value(is_signed ? Scalar::I8 : Scalar::U8, word >> shift & 0xff);
    };
    int64_t sum = 0;
    for (unsigned shift = 0; a && b && shift < 32; shift += 8)
      sum += byte(*a, shift, node.literals[0] > 0) * byte(*b, shift, node.literals[0] > 1);
    at(id, lane)->bits = a && b ? std::optional<uint64_t>(static_cast<uint32_t>(sum)) : std::nullopt;
  }

  void look_up(Id id, uint32_t lane) {
    const Node& node = program_.nodes[id];
    const std::optional<uint64_t> word = at(node.operands[0], lane)->bits;
    for (unsigned n = 0; n < node.type.width; n++) {
      const uint64_t entry = (word.value_or(0) >> 8 * n) % kLookupEntries;
      at(id, lane)[n] =
          word ? Component::exactly(Scalar::U8, node.literals[entry / 4] >> 8 * (entry % 4) & 0xff) : Component{};
    }
  }

  void transpose(Id id, uint32_t lane) {
    const Node& node = program_.nodes[id];
    const uint32_t rows = node.literals[0], row = lane / kTransposedRow % rows;
    for (unsigned n = 0; n < node.type.width; n++) {
      const uint32_t place = node.type.width * row + n;
      const uint32_t writer = lane - row * kTransposedRow + place % rows * kTransposedRow;
      at(id, lane)[n] = place < decided(node.operands[1], writer) ? at(node.operands[0], writer)[place / rows]
                                                                  : Component::exactly(Scalar::U32, 0);
    }
  }

  void run_node(Id id, uint32_t lane) {
    const Node& node = program_.nodes[id];
    Component* result = at(id, lane);
    switch (node.op) {
      case Op::Invocation: result->bits = start_ + lane; return;
      case Op::GroupStart: result->bits = start_; return;
      case Op::Length: result->bits = program_.invocations; return;
      case Op::Lookup: return look_up(id, lane);
      case Op::Transpose: return transpose(id, lane);
      case Op::Variable:
        for (uint32_t index = 0; index < node.literals[0]; index++)
          copy(node.operands[0], lane, id, index * program_.workgroup_size + lane);
        return;
      case Op::Fetch: return fetch(id, lane);
      case Op::DotBytes: return dot_bytes(id, lane);
      case Op::ReadAlias:
      case Op::Read: std::copy_n(element(node, lane), node.type.width, result); return;
      case Op::Write:
        std::copy_n(at(node.operands[2], lane), program_.type_of(node.operands[2]).width, element(node, lane));
        return;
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
  uint32_t subgroup_size_;
  std::vector<Operation> operations_;
  std::vector<std::vector<Component>> values_;  // By node, then element, lane and component.
  std::vector<bool> is_filled_;
  std::vector<Lanes> continued_;  // For each open loop.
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
