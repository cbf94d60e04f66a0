// SPDX-License-Identifier: MIT

#include "compiler/nir/sums/sums.h"

#include <algorithm>

#include "compiler/analysis/float_rules.h"
#include "compiler/nir/sums/accumulators.h"
#include "compiler/nir/sums/sum.h"

namespace halfwave {
namespace {

using sums::Accumulator;
using sums::Pairing;
using sums::Sum;
using sums::Term;
using sums::TermPair;

constexpr Refusal kOrdered{"precise, or the float controls, fix the order of its additions",
                           "drop precise where the order does not matter"};
constexpr Refusal kWritten{"mode safe keeps the order of a written sum", "use mode fast"};
constexpr Refusal kDifference{"that would take a written difference apart",
                              "add up what is subtracted by itself, and subtract it once"};
constexpr Refusal kNeedsFast{"dot2 is inexact, so mode safe does not use it", "use mode fast"};
constexpr Refusal kControls{"dot2 would break the declared rounding, denormal, NaN or signed-zero controls",
                            "declare only the controls that the shader needs"};

enum class Method { Packed, Dot2 };

// One instruction of the new sum: a pair of terms or a single one.
struct Step {
  nir_instr* place;
  const TermPair* pair;
  const Term* single;
};

struct Plan {
  Method method;
  Pairing pairing;
  std::optional<Accumulator> accumulator;
  Cost saving = 0;
  // They point into the pairing, which a move leaves in place.
  std::vector<Step> steps{};
};

// Each term is added where it was before, so that no value stays in a register for longer.
std::vector<Step> schedule(const Pairing& pairing) {
  std::vector<Step> steps;
  steps.reserve(pairing.singles.size() + pairing.pairs.size());
  for (const Term* term : pairing.singles) steps.push_back({term->place, nullptr, term});
  for (const TermPair& pair : pairing.pairs) steps.push_back({pair.place(), &pair, nullptr});
  std::ranges::stable_sort(steps, TermPair::earlier, &Step::place);

  // A plain term that is ready in time starts the sum for free.
  nir_instr* start = steps[0].place;
  const auto ready = std::ranges::find_if(steps, [&](const Step& step) {
    return step.single && !step.single->second && TermPair::earlier(step.single->first.instr(), start);
  });
  if (ready != steps.end()) {
    ready->place = start;
    std::rotate(steps.begin(), ready, ready + 1);
  }
  return steps;
}

bool keeps_differences(const Sum& sum, const Plan& plan) {
  // Two partial sums are no sequence.
  if (plan.method == Method::Packed) return !sum.has_written_difference();
  // What has no step is the accumulator, which is there first.
  std::vector<unsigned> turns(sum.terms.size(), 0);
  for (unsigned turn = 1; const Step& step : plan.steps) {
    for (const Term* term : step.pair ? step.pair->terms : std::array{step.single, step.single}) {
      turns[term - sum.terms.data()] = turn;
    }
    turn++;
  }
  return sum.keeps_differences(turns);
}

nir_def* add_halves(nir_builder* b, nir_def* pair) {
  nir_def* low = nir_channel(b, pair, 0);
  return nir_fadd(b, low, nir_channel(b, pair, 1));
}

nir_def* build_factor(nir_builder* b, const std::array<FloatHalf, 2>& factor) {
  std::array<Half, 2> halves = {factor[0].half, factor[1].half};
  for (Half& half : halves) {
    if (half.word.is_constant()) half = {{nir_imm_floatN_t(b, half.word.as_float(), 16)}};
  }
  return negate_halves(b, build_pair(b, halves[0], halves[1]), factor[0].negated, factor[1].negated);
}

// `total` may be null, for a sum that is still empty.
nir_def* add_single(nir_builder* b, nir_def* total, const Term& term, unsigned bits) {
  nir_def* first = nir_f2fN(b, term.first.read(b), bits);
  if (term.negated) first = nir_fneg(b, first);
  nir_def* value = term.second ? nir_fmul(b, first, nir_f2fN(b, term.second.read(b), bits)) : first;
  return total ? nir_fadd(b, total, value) : value;
}

nir_def* add_pair(nir_builder* b, nir_def* total, const TermPair& pair, Method method) {
  nir_def* first = build_factor(b, pair.factors[0]);
  nir_def* second = pair.is_product() ? build_factor(b, pair.factors[1]) : nullptr;
  if (method == Method::Packed) {
    if (!second) return total ? nir_fadd(b, total, first) : first;
    return total ? nir_ffma(b, first, second, total) : nir_fmul(b, first, second);
  }
  if (!second) second = nir_replicate(b, nir_imm_float16(b, 1), 2);
  return nir_f16dot2_fadd(b, first, second, total ? total : nir_imm_float(b, 0));
}

class SumPairer {
 public:
  explicit SumPairer(const PassContext& context)
      : context_(context), costs_(context.costs), floats_(context.nir, context.impl), accumulators_(context) {}

  bool run() {
    const LaneMap<unsigned> reads = count_reads(context_.impl);
    std::vector<Sum> sums = sums::find_sums(context_, reads, has_dot2() && !why_not_dot2(Sum{}, 16));
    sums::find_twins(context_, sums);
    // Planning reads indices that rewriting spoils.
    std::vector<std::pair<const Sum*, Plan>> plans;
    for (const Sum& sum : sums) {
      if (std::optional<Plan> plan = choose(sum)) plans.emplace_back(&sum, std::move(*plan));
    }
    const std::vector<std::pair<Lane, Accumulator>> roundings = find_rounded_accumulators();

    for (const auto& [sum, plan] : plans) rewrite(*sum, plan);
    for (const auto& [rounding, accumulator] : roundings) keep_wide(rounding, accumulator);
    accumulators_.sink_finishes();
    return !plans.empty() || !roundings.empty();
  }

 private:
  bool has_dot2() const { return context_.chip.has_dot2_f32() && context_.settings.runs(kDot2Pass); }

  std::optional<Refusal> why_not_packed(const Sum& sum) const {
    if (sum.forbids_reordering()) return kOrdered;
    return sum.is_written() && !context_.settings.is_fast() ? std::optional(kWritten) : std::nullopt;
  }

  std::optional<Refusal> why_not_dot2(const Sum& sum, unsigned bits) const {
    const bool declares_modes = floats_.declares_rounding(32) || floats_.must_flush(32) ||
                                floats_.must_keep_denormals(32) || !floats_.keeps_denormals(16) ||
                                (bits == 16 && floats_.truncates(16));
    if (sum.forbids_reordering()) return kOrdered;
    if (declares_modes || (sum.fp_math_ctrl & (nir_fp_preserve_sz_inf_nan | nir_fp_no_transform))) return kControls;
    return context_.settings.is_fast() ? std::nullopt : std::optional(kNeedsFast);
  }

  // Takes the phi out of the plan's single terms, if the sum is carried round a loop.
  void find_accumulator(const Sum& sum, Plan& plan) const {
    std::vector<const Term*>& singles = plan.pairing.singles;
    if (plan.method == Method::Packed && singles.size() != 1) return;
    for (const Term* term : singles) {
      if (term->second || term->negated) continue;
      plan.accumulator = accumulators_.find(term->first, sum.result);
      if (!plan.accumulator) continue;
      std::erase(singles, term);
      return;
    }
  }

  Plan make_plan(const Sum& sum, Method method, bool may_carry) const {
    const bool is_dot2 = method == Method::Dot2, is_f16 = sum.result.bits() == 16;
    Plan plan{method, sums::pair_terms(context_, sum, is_dot2 && context_.chip.dot2_misses_zero()), std::nullopt};
    const std::vector<TermPair>& pairs = plan.pairing.pairs;
    if (pairs.empty()) return plan;
    if (may_carry) find_accumulator(sum, plan);
    plan.steps = schedule(plan.pairing);

    const auto plain = std::ranges::count_if(sum.terms, [](const Term& term) { return !term.second; });
    const Cost each = is_f16 ? costs_.fma_16bit : costs_.mix;
    const Cost before = (std::ssize(sum.terms) - (plain > 0)) *
                        (sum.has_twin ? std::min(each, Costs::shared_by_two(costs_.ordinary)) : each);
    const Cost singles = std::ssize(plan.pairing.singles);
    Cost after = 0;
    for (const TermPair& pair : pairs)
      after += (is_dot2 ? costs_.dot2 : costs_.ordinary) + Costs::placing_halves(pair.loose_registers * each);
    if (!is_dot2) {
      const bool starts_free = !plan.accumulator && !pairs[0].is_product();
      after += (singles + !plan.accumulator) * each - (starts_free ? costs_.ordinary : 0);
    } else if (is_f16) {
      after += singles * costs_.mix + (plan.accumulator ? 0 : costs_.ordinary);
    } else {
      const auto is_plain = [](const Term* term) { return !term->second; };
      after += (singles - std::ranges::any_of(plan.pairing.singles, is_plain)) * each;
    }
    plan.saving = before - after;
    return plan;
  }

  std::optional<Plan> best_plan(const Sum& sum, bool may_carry) const {
    std::optional<Plan> best;
    const auto consider = [&](Method method, Rule rule, std::optional<Refusal> refusal) {
      if (refusal && !context_.explains()) return;
      Plan plan = make_plan(sum, method, may_carry);
      const bool pays = plan.saving > (best ? best->saving : 0) + costs_.min_gain_of_sum();
      if (plan.steps.empty() || !(pays || context_.settings.eager)) return;
      if (!refusal && !keeps_differences(sum, plan)) refusal = kDifference;
      if (refusal) return context_.missed(rule, sum.result.instr(), *refusal);
      best = std::move(plan);
    };
    if (sum.result.bits() == 16) {
      consider(Method::Packed, Rule::SumInPairs, why_not_packed(sum));
    }
    if (has_dot2()) {
      consider(Method::Dot2, Rule::Dot2, why_not_dot2(sum, sum.result.bits()));
    }
    return best;
  }

  std::optional<Plan> choose(const Sum& sum) {
    // After a loop that never ran, finishing the accumulator must give back its first value.
    std::optional<Plan> plan = best_plan(sum, context_.settings.is_fast() && floats_.keeps_denormals(16));
    if (plan && plan->accumulator && !accumulators_.reserve(*plan->accumulator)) return best_plan(sum, false);
    return plan;
  }

  nir_def* start_accumulator(const Accumulator& accumulator, Method method, unsigned ctrl) {
    context_.made(Rule::WideAccumulator, accumulator.phi.instr());
    const auto start = [method](nir_builder* b, nir_def* initial) {
      return method == Method::Dot2 ? nir_f2f32(b, initial) : nir_vec2(b, initial, nir_imm_float16(b, -0.0F));
    };
    const auto finish = [method, ctrl](nir_builder* b, nir_def* wide) {
      b->fp_math_ctrl = ctrl;
      return method == Method::Dot2 ? nir_f2f16(b, wide) : add_halves(b, wide);
    };
    return accumulators_.widen(accumulator, start, finish);
  }

  void rewrite(const Sum& sum, const Plan& plan) {
    const bool is_dot2 = plan.method == Method::Dot2;
    assert(!plan.pairing.pairs.empty() && !(is_dot2 ? why_not_dot2(sum, sum.result.bits()) : why_not_packed(sum)));
    assert(is_dot2 || sum.result.bits() == 16);
    context_.made(is_dot2 ? Rule::Dot2 : Rule::SumInPairs, sum.result.instr());
    nir_builder b = nir_builder_create(context_.impl);
    b.fp_math_ctrl = sum.fp_math_ctrl;

    nir_def* const phi =
        plan.accumulator ? start_accumulator(*plan.accumulator, plan.method, sum.fp_math_ctrl) : nullptr;
    nir_def *paired = phi, *unpaired = nullptr;
    nir_def*& singles_total = is_dot2 ? paired : unpaired;
    const unsigned bits = is_dot2 ? 32 : 16;

    for (const Step& step : plan.steps) {
      b.cursor = nir_before_instr(step.place);
      if (step.pair) paired = add_pair(&b, paired, *step.pair, plan.method);
      if (step.single) singles_total = add_single(&b, singles_total, *step.single, bits);
    }

    b.cursor = nir_before_instr(sum.result.instr());
    if (phi) accumulators_.close(*plan.accumulator, phi, paired);
    nir_def* result = is_dot2 ? nir_f2fN(&b, paired, sum.result.bits()) : add_halves(&b, paired);
    nir_def_rewrite_uses(sum.result.def, unpaired ? nir_fadd(&b, unpaired, result) : result);
  }

  // acc = f16(dot2(a, b, f32(acc))), where the shader itself asked for dot2 and its loose precision.
  std::vector<std::pair<Lane, Accumulator>> find_rounded_accumulators() {
    std::vector<std::pair<Lane, Accumulator>> found;
    if (!context_.settings.is_fast()) return found;
    for_each_alu_lane(context_.impl, [&](Lane rounding) {
      if (rounding.op() != nir_op_f2f16 || rounding.source(0).op() != nir_op_f16dot2_fadd) return;
      const Lane widening = first_addend(rounding.source(0));
      if (widening.op() != nir_op_f2f32 || floats_.truncates(16) || !floats_.keeps_denormals(16) ||
          ((rounding.alu()->fp_math_ctrl | widening.alu()->fp_math_ctrl) & nir_fp_no_fast_math))
        return;
      const std::optional<Accumulator> accumulator = accumulators_.find(widening.source(0), rounding);
      if (accumulator && accumulators_.reserve(*accumulator)) found.emplace_back(rounding, *accumulator);
    });
    return found;
  }

  static Lane first_addend(Lane dot) {
    while (dot.op() == nir_op_f16dot2_fadd && dot.bits() == 32) dot = dot.source(2);
    return dot;
  }

  void keep_wide(Lane rounding, const Accumulator& accumulator) {
    nir_def* phi = start_accumulator(accumulator, Method::Dot2, 0);
    accumulators_.close(accumulator, phi, rounding.source(0).def);
    nir_def_rewrite_uses(first_addend(rounding.source(0)).def, phi);
  }

  const PassContext& context_;
  const Costs& costs_;
  FloatRules floats_;
  sums::Accumulators accumulators_;
};

}  // namespace

bool pair_sums(const PassContext& context) {
  const bool wants_f32 = context.settings.is_fast() || context.explains();
  bool has_candidates = false;
  for_each_alu_lane(context.impl, [&](Lane lane) {
    const bool adds = lane.op() == nir_op_fadd || lane.op() == nir_op_fsub || lane.op() == nir_op_ffma;
    has_candidates |= (adds && (wants_f32 || lane.bits() == 16)) || lane.op() == nir_op_f16dot2_fadd;
  });
  if (!context.chip.has_packed_math() || !has_candidates) return false;

  nir_metadata_require(context.impl, nir_metadata_divergence | nir_metadata_block_index | nir_metadata_instr_index);
  return SumPairer(context).run();
}

}  // namespace halfwave
