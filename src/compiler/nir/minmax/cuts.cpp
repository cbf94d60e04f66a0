// SPDX-License-Identifier: MIT

#include "compiler/nir/minmax/cuts.h"

#include <algorithm>
#include <cmath>

#include "compiler/analysis/float_rules.h"

namespace halfwave::minmax {
namespace {

constexpr std::size_t kMaxCutsPerNode = 8;
// Counted as a tree. A median after a sort of three has 12.
constexpr unsigned kMaxGatesPerCut = 24;
// With the mark on its bound.
constexpr unsigned kGatesOfClamp = 3;
constexpr unsigned kGatesOfMedian = 4;

constexpr Refusal kUnorderedBounds{
    "the bounds may be reversed, and putting them in order costs what med3 saves",
    "make the bounds constant, uniform or the same throughout a loop; mode fast trusts those of clamp()"};
constexpr Refusal kUniform{"its inputs are uniform, and the scalar unit computes it for free", ""};

// Values through which every path from the network's inputs to a node passes.
struct Cut {
  std::array<SignedLane, 3> storage;
  unsigned size = 0;
  unsigned gates = 0;

  std::span<const SignedLane> leaves() const { return {storage.data(), size}; }

  bool add(SignedLane leaf) {
    if (std::ranges::find(leaves(), leaf) != leaves().end()) return true;
    if (size == storage.size()) return false;
    unsigned at = size++;
    for (; at > 0 && leaf < storage[at - 1]; at--) storage[at] = storage[at - 1];
    storage[at] = leaf;
    return true;
  }
};

// As the hardware sorts: -0 comes before +0.
bool is_at_most(SignedLane a, SignedLane b, Order order) {
  if (order == Order::Signed) return a.lane.as_int() <= b.lane.as_int();
  if (order == Order::Unsigned) return a.lane.as_uint() <= b.lane.as_uint();
  const double x = a.as_float(), y = b.as_float();
  return x < y || (x == y && std::signbit(x) >= std::signbit(y));
}

class CutFinder {
 public:
  CutFinder(const PassContext& context, const Network& network)
      : context_(context), network_(network), floats_(context.nir, context.impl) {}

  Alternatives visit(const Node& node) {
    Alternatives alternatives;
    const unsigned read = node.gate.is_bound() ? 1 : 2;
    alternatives.implementations.push_back({std::nullopt, {node.operands[0], node.operands[1]}, read});
    cuts_.push_back(merge_operand_cuts(node));
    if (!node.gate.is_bound()) {
      for (const Cut& cut : cuts_.back()) match(node, cut, alternatives);
    }
    return alternatives;
  }

 private:
  std::vector<Cut> operand_cuts(const Node& node, SignedLane operand) const {
    std::vector<Cut> cuts = {{{operand}, 1}};
    const int index = network_.operand_node(node, operand);
    if (index == Network::kNoNode) return cuts;
    // Taking a uniform operation off the scalar unit gains nothing.
    if (on_scalar_unit(network_.nodes()[index]) && !on_scalar_unit(node) && !context_.settings.eager) return cuts;
    for (const Cut& inner : cuts_[index]) {
      Cut& cut = cuts.emplace_back(Cut{.storage = {}, .gates = inner.gates});
      for (const SignedLane& leaf : inner.leaves()) cut.add(leaf.negated_if(operand.negated));
    }
    return cuts;
  }

  std::vector<Cut> merge_operand_cuts(const Node& node) const {
    std::vector<Cut> cuts;
    const std::vector<Cut> right_cuts = operand_cuts(node, node.operands[1]);
    for (const Cut& left : operand_cuts(node, node.operands[0])) {
      for (const Cut& right : right_cuts) {
        Cut cut = left;
        cut.gates += right.gates + 1;
        const bool fits = std::ranges::all_of(right.leaves(), [&](SignedLane leaf) { return cut.add(leaf); });
        const auto same = [&](const Cut& other) { return std::ranges::equal(other.leaves(), cut.leaves()); };
        if (fits && cut.gates <= kMaxGatesPerCut && std::ranges::none_of(cuts, same)) cuts.push_back(cut);
      }
    }
    // The cuts that cover most are the useful ones.
    std::ranges::stable_sort(cuts, std::greater{}, &Cut::gates);
    if (cuts.size() > kMaxCutsPerNode) cuts.resize(kMaxCutsPerNode);
    return cuts;
  }

  bool on_scalar_unit(const Node& node) const {
    return !node.gate.is_bound() && context_.runs_on_scalar_unit(node.result.def, node.order == Order::Float);
  }

  Table evaluate(SignedLane value, const Cut& cut, Function& function, unsigned& ctrl) const {
    const auto leaf = std::ranges::find(cut.leaves(), value);
    if (leaf != cut.leaves().end()) return kInputs[leaf - cut.leaves().begin()];

    assert(network_.index_of(value.lane) != Network::kNoNode && "every path passes through a leaf");
    const Node& node = network_.nodes()[network_.index_of(value.lane)];
    function.has_selection |= node.is_selection;
    function.heeds_nan |= node.gate.on_nan != Gate::OnNan::Undefined;
    ctrl |= node.fp_math_ctrl;
    const Table a = evaluate(node.operands[0].negated_if(value.negated), cut, function, ctrl);
    const Table b = evaluate(node.operands[1].negated_if(value.negated), cut, function, ctrl);
    return (value.negated ? node.gate.mirrored() : node.gate).apply(a, b);
  }

  Rows possible_rows(const Cut& cut, Order order) {
    Rows possible = kAllRows;
    for (unsigned i = 0; i < cut.size; i++) {
      const SignedLane leaf = cut.storage[i];
      if (order != Order::Float || !floats_.may_be(leaf.lane, FP_CLASS_NAN)) possible &= ~kInputs[i].nan;
      for (unsigned j = 0; j < cut.size; j++) {
        if (leaf.lane.is_constant() && cut.storage[j].lane.is_constant() && is_at_most(leaf, cut.storage[j], order)) {
          possible &= ~rows_where_above(kInputs[i], kInputs[j]);
        }
      }
    }
    return possible;
  }

  // Whether the result always lies between two normal constants of one sign.
  static bool is_never_denormal(const Cut& cut, const Function& function) {
    const double smallest = smallest_normal(function.bits);
    bool above = false, below = false;
    for (unsigned i = 0; i < cut.size; i++) {
      if (!cut.storage[i].lane.is_constant()) continue;
      const double bound = cut.storage[i].as_float();
      const Rows rows = function.possible & ~function.any_result;
      above |= bound >= smallest && !(rows_where_above(kInputs[i], function.table) & rows);
      below |= bound <= -smallest && !(rows_where_above(function.table, kInputs[i]) & rows);
    }
    return above || below;
  }

  Function describe(const Node& node, const Cut& cut, unsigned& ctrl) {
    Function function{.table = {}, .is_float = node.order == Order::Float, .bits = node.result.bits()};
    function.table = evaluate({node.result}, cut, function, ctrl);
    function.possible = possible_rows(cut, node.order);
    function.is_promised_clamp =
        cut.gates == kGatesOfClamp && std::ranges::any_of(node.operands, [&](SignedLane operand) {
          const int index = network_.operand_node(node, operand);
          return index != Network::kNoNode && network_.nodes()[index].gate.is_bound();
        });
    if (!function.is_float) return function;

    if (context_.settings.is_fast()) function.any_result = function.table.met_nan;
    if (!function.heeds_nan) function.any_number = function.table.met_nan;
    const auto may_be_zero = [&](SignedLane leaf) { return floats_.may_be(leaf.lane, FP_CLASS_ANY_ZERO); };
    function.zeros_may_meet =
        (ctrl & nir_fp_preserve_signed_zero) && std::ranges::count_if(cut.leaves(), may_be_zero) >= 2;
    function.must_flush = floats_.must_flush(function.bits);
    function.flush_would_show = function.has_selection && !floats_.keeps_denormals(function.bits) &&
                                !only_read_as_float(node.result.def) && !is_never_denormal(cut, function);
    return function;
  }

  static Rule rule_for(const Shape& shape, const Cut& cut, const Function& function) {
    if (has_med3(shape.form))
      return shape.form == Form::Med3 && cut.gates >= kGatesOfMedian ? Rule::Median : Rule::Clamp;
    if (shape.form == Form::Min3 || shape.form == Form::Max3) return Rule::Min3Max3;
    return function.has_selection ? Rule::SelectAsMinMax : Rule::ShorterNetwork;
  }

  std::optional<Refusal> why_not_here(const Node& node, const Shape& shape, const Function& function) const {
    const std::optional<Refusal> refusal = why_not(shape, function, context_.chip);
    const bool is_dearer = on_scalar_unit(node) && shape.operand_count() == 3 && !context_.settings.eager;
    return !refusal && is_dearer ? kUniform : refusal;
  }

  void match(const Node& node, const Cut& cut, Alternatives& alternatives) {
    if (cut.gates == 1 && !node.is_selection && cut.size == 2) return;

    unsigned ctrl = 0;
    const Function function = describe(node, cut, ctrl);
    const auto offer = [&](const Shape& shape) {
      Implementation implementation{shape.form, {}, shape.operand_count(), ctrl, rule_for(shape, cut, function)};
      for (unsigned i = 0; i < shape.operand_count(); i++)
        implementation.operand_storage[i] = cut.storage[shape.inputs[i]];
      alternatives.implementations.push_back(implementation);
    };
    for (const Shape& shape : kShapes) {
      const auto inputs = std::span(shape.inputs).first(shape.operand_count());
      if (std::ranges::any_of(inputs, [&](unsigned input) { return input >= cut.size; })) continue;

      const std::optional<Refusal> refusal = why_not_here(node, shape, function);
      if (refusal == kOtherFunction) continue;
      if (!is_min_with_max(shape.form)) {
        if (!refusal) return offer(shape);
        alternatives.near_miss = {rule_for(shape, cut, function), *refusal};
        continue;
      }
      if (refusal) continue;

      // Two plain operations may be what the shader wrote already.
      const bool is_as_written = cut.gates == 2 && !function.has_selection && !context_.chip.has_minmax();
      if (!is_as_written) offer(shape);
      Refusal why_no_med3 = kUnorderedBounds;
      for (const Shape& ordered : with_ordered_bounds(shape)) {
        const std::optional<Refusal> own = why_not_here(node, ordered, function);
        why_no_med3 = own.value_or(why_no_med3);
        if (!own) offer(ordered);
      }
      if (is_as_written && !alternatives.near_miss) alternatives.near_miss = {Rule::Clamp, why_no_med3};
      return;
    }
  }

  const PassContext& context_;
  const Network& network_;
  FloatRules floats_;
  std::vector<std::vector<Cut>> cuts_;
};

}  // namespace

nir_block* ordering_block(const Node& node, const Implementation& implementation) {
  assert(implementation.form && orders_bounds(*implementation.form));
  nir_block* user = node.result.instr()->block;
  nir_block* latest = std::ranges::max(implementation.operands()[1].lane.instr()->block,
                                       implementation.operands()[2].lane.instr()->block, {}, &nir_block::index);
  return block_weight(latest) < block_weight(user) ? latest : user;
}

std::vector<Alternatives> find_alternatives(const PassContext& context, const Network& network) {
  CutFinder finder(context, network);
  std::vector<Alternatives> alternatives;
  alternatives.reserve(network.nodes().size());
  for (const Node& node : network.nodes()) alternatives.push_back(finder.visit(node));
  return alternatives;
}

}  // namespace halfwave::minmax
