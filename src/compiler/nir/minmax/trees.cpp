// SPDX-License-Identifier: MIT
// A tree of comparisons among three values depends only on their order. So it is evaluated for each way to rank them,
// ties included, and becomes the network that always picks a value of the same rank.

#include <algorithm>
#include <set>

#include "compiler/analysis/float_rules.h"
#include "compiler/nir/minmax/minmax.h"
#include "compiler/nir/minmax/network.h"

namespace halfwave {
namespace minmax {
namespace {

constexpr unsigned kMaxDepth = 5;
constexpr unsigned kRankings = 27;

constexpr Refusal kHeedsNan{"mode safe keeps what each comparison answers for NaN", "use mode fast"};

// A value's rank, or a truth value, for each ranking.
using Ranks = std::array<std::uint8_t, kRankings>;

template <typename Function>
Ranks combine(const Ranks& a, const Ranks& b, Function function) {
  Ranks result{};
  std::ranges::transform(a, b, result.begin(), function);
  return result;
}

Ranks ranks_of_input(unsigned index) {
  Ranks ranks{};
  for (unsigned row = 0; row < kRankings; row++) ranks[row] = row / std::array{1, 3, 9}[index] % 3;
  return ranks;
}

// `extreme(is_max, a, b)` builds one operation.
template <typename Value, typename Extreme>
Value compute(const Shape& shape, const std::array<Value, 3>& inputs, Extreme extreme) {
  const Value &a = inputs[shape.inputs[0]], &b = inputs[shape.inputs[1]], &c = inputs[shape.inputs[2]];
  if (shape.form == Form::Copy) return a;
  const Value first =
      extreme(shape.form == Form::Max || shape.form == Form::Max3 || shape.form == Form::MaxThenMin, a, b);
  if (shape.operand_count() == 2) return first;
  if (shape.form != Form::Med3) return extreme(shape.form == Form::Max3 || shape.form == Form::MinThenMax, first, c);
  return extreme(true, first, extreme(false, extreme(true, a, b), c));
}

class Tree {
 public:
  explicit Tree(Lane root) : bits_(root.bits()) {
    add_compared(root, 0);
    ranks_ = inputs.size() <= 3 && order ? evaluate(root, 0) : std::nullopt;
  }

  const Shape* shape() const {
    if (!ranks_ || inputs.size() != 3) return nullptr;
    const std::array ranks = {ranks_of_input(0), ranks_of_input(1), ranks_of_input(2)};
    const auto* found =
        std::ranges::find_if(kShapes, [&](const Shape& shape) { return compute(shape, ranks, extreme) == ranks_; });
    return found == kShapes.end() ? nullptr : found;
  }

  std::vector<Lane> inputs;
  std::vector<Lane> selections;
  std::optional<Order> order;
  // Every float operation lets NaN and zeros go either way.
  bool is_loose = true;
  Lane comparison;

 private:
  static Ranks extreme(bool is_max, const Ranks& a, const Ranks& b) {
    return combine(a, b, [&](std::uint8_t x, std::uint8_t y) { return is_max ? std::max(x, y) : std::min(x, y); });
  }

  void add_compared(Lane lane, unsigned depth) {
    if (depth == kMaxDepth || inputs.size() > 3 || (lane.op() != nir_op_bcsel && (lane.bits() != 1 || !lane.alu())))
      return;
    const auto kind = classify_comparison(lane.op());
    for (unsigned i = 0; i < nir_op_infos[lane.op()].num_inputs; i++) {
      if (!kind) add_compared(lane.source(i), depth + 1);
      if (kind && lane.source(i).bits() == bits_ && std::ranges::count(inputs, lane.source(i)) == 0)
        inputs.push_back(lane.source(i));
    }
    if (kind) std::tie(order, comparison) = std::pair(kind->second, lane);
  }

  std::optional<Ranks> evaluate(Lane lane, unsigned depth) {
    const auto input = std::ranges::find(inputs, lane);
    if (input != inputs.end()) return ranks_of_input(input - inputs.begin());
    const nir_op op = lane.op();
    const auto compares = classify_comparison(op), sorts = classify(op);
    const bool is_logic = lane.bits() == 1 && (op == nir_op_inot || op == nir_op_iand || op == nir_op_ior ||
                                               op == nir_op_ixor || op == nir_op_ieq || op == nir_op_ine);
    const bool has_order = (compares && compares->second == order) ||
                           (sorts && sorts->second == order && !Gate{sorts->first, {}}.is_bound());
    if (!has_order && !is_logic && op != nir_op_bcsel) {
      if (inputs.size() == 3 || lane.bits() != bits_) return std::nullopt;
      inputs.push_back(lane);
      return ranks_of_input(inputs.size() - 1);
    }
    std::array<Ranks, 3> x{};
    for (unsigned i = 0; i < nir_op_infos[op].num_inputs; i++) {
      const std::optional<Ranks> source = depth < kMaxDepth ? evaluate(lane.source(i), depth + 1) : std::nullopt;
      if (!source) return std::nullopt;
      x[i] = *source;
    }
    if (order == Order::Float && compares) is_loose &= is_loose_comparison(lane);
    if (order == Order::Float && sorts)
      is_loose &= !(lane.alu()->fp_math_ctrl & (nir_fp_preserve_nan | nir_fp_preserve_signed_zero));
    if (sorts) return extreme(sorts->first == Gate::Kind::Max, x[0], x[1]);
    if (compares)
      return combine(x[0], x[1], [&](auto a, auto b) { return (a < b) == (compares->first == Gate::Kind::Min); });
    if (op == nir_op_bcsel) selections.push_back(lane);
    Ranks result{};
    for (unsigned row = 0; row < kRankings; row++) {
      const std::uint8_t a = x[0][row], b = x[1][row];
      result[row] = op == nir_op_bcsel                      ? (a ? b : x[2][row])
                    : op == nir_op_iand                     ? a & b
                    : op == nir_op_ior                      ? a | b
                    : op == nir_op_ixor || op == nir_op_ine ? a != b
                                                            : a == b;
    }
    return result;
  }

  unsigned bits_;
  std::optional<Ranks> ranks_;
};

// One operation of a network already.
bool is_selection_of_compared(Lane selection) {
  const Lane test = selection.source(0);
  return classify_comparison(test.op()) &&
         std::ranges::is_permutation(std::array{test.source(0), test.source(1)},
                                     std::array{selection.source(1), selection.source(2)});
}

// Floats stay selections, so that lower_min_max judges their denormals.
nir_def* build(nir_builder* b, const Tree& tree, const Shape& shape) {
  b->fp_math_ctrl = tree.comparison.alu()->fp_math_ctrl;
  const std::array inputs = {tree.inputs[0].read(b), tree.inputs[1].read(b), tree.inputs[2].read(b)};
  return compute(shape, inputs, [&](bool is_max, nir_def* x, nir_def* y) {
    if (tree.order == Order::Float) return nir_bcsel(b, nir_flt(b, x, y), is_max ? y : x, is_max ? x : y);
    const bool is_signed = tree.order == Order::Signed;
    return nir_build_alu2(b, is_max ? (is_signed ? nir_op_imax : nir_op_umax) : (is_signed ? nir_op_imin : nir_op_umin),
                          x, y);
  });
}

}  // namespace
}  // namespace minmax

bool sort_decision_trees(const PassContext& context) {
  using namespace minmax;
  const FloatRules floats(context.nir, context.impl);
  std::set<Lane> inner;
  bool progress = false;
  nir_foreach_block_reverse (block, context.impl) {
    nir_foreach_instr_reverse_safe (instr, block) {
      const Lane first{nir_instr_def(instr)};
      if (!first || first.op() != nir_op_bcsel || (first.bits() != 16 && first.bits() != 32)) continue;
      progress |= rewrite_lanes(first.def, [&](nir_builder* b, Lane root) -> nir_def* {
        if (inner.contains(root) || is_selection_of_compared(root)) return nullptr;
        const Tree tree(root);
        const Shape* shape = tree.shape();
        if (!shape || (tree.order == Order::Float && (!tree.is_loose || has_invariant_results(context.nir))))
          return nullptr;
        // Denormals that are flushed all tie, and another of them may be picked.
        if (tree.order == Order::Float && !floats.keeps_denormals(root.bits()) && !only_read_as_float(root.def))
          return nullptr;
        inner.insert(tree.selections.begin(), tree.selections.end());
        if (tree.order == Order::Float && !context.settings.is_fast()) {
          context.missed(Rule::DecisionTree, instr, kHeedsNan);
          return nullptr;
        }
        context.made(Rule::DecisionTree, instr);
        return build(b, tree, *shape);
      });
    }
  }
  return progress;
}

}  // namespace halfwave
