// SPDX-License-Identifier: MIT

#include "compiler/nir/sums/sum.h"

#include <algorithm>
#include <map>

#include "compiler/analysis/float_rules.h"

namespace halfwave::sums {
namespace {

bool adds(Lane lane) {
  return (lane.op() == nir_op_fadd || lane.op() == nir_op_fsub || lane.op() == nir_op_ffma) &&
         lane.def->num_components == 1 && lane.bits() <= 32;
}

bool forbids_reordering(Lane lane) { return lane.alu()->fp_math_ctrl & (nir_fp_no_contract | nir_fp_no_reassoc); }
bool is_written(Lane lane) { return lane.alu()->fp_math_ctrl & nir_fp_written_sum; }

bool looks_negative(Lane factor) {
  const SignedLane value = SignedLane::of(factor);
  return value.lane.is_constant() ? value.as_float() < 0 : value.negated;
}

struct Pending {
  SignedLane addition;
  unsigned reader;
};

class SumFinder {
 public:
  SumFinder(const PassContext& context, const LaneMap<unsigned>& reads, bool may_widen)
      : is_fast_(context.settings.is_fast()), may_widen_(may_widen), reads_(reads), inner_(context.impl, false) {}

  bool is_root(Lane lane) const { return (adds(lane) || widens_sum(lane)) && !inner_.at(lane); }

  Sum flatten(Lane root) {
    Sum sum{.result = root, .terms = {}, .readers = {}};
    for (std::vector<Pending> pending = {{{root}, 0}}; !pending.empty();) {
      const auto [lane, negated] = pending.back().addition;
      sum.readers.push_back(pending.back().reader);
      pending.pop_back();
      inner_[lane] = true;
      sum.fp_math_ctrl |= lane.alu()->fp_math_ctrl;
      if (lane.op() == nir_op_f2f32) {
        add_operand(sum, pending, lane, 0, negated);
      } else if (lane.op() == nir_op_ffma) {
        sum.terms.push_back({lane.source(0), lane.source(1), negated, lane.instr(), newest(sum)});
        add_operand(sum, pending, lane, 2, negated);
      } else {
        add_operand(sum, pending, lane, 1, negated != (lane.op() == nir_op_fsub));
        add_operand(sum, pending, lane, 0, negated);
      }
    }
    std::ranges::reverse(sum.terms);
    std::ranges::stable_sort(sum.terms, TermPair::earlier, &Term::place);
    return sum;
  }

 private:
  static unsigned newest(const Sum& sum) { return sum.readers.size() - 1; }

  bool widens_sum(Lane lane) const {
    if (!may_widen_ || lane.op() != nir_op_f2f32 || lane.def->num_components != 1) return false;
    const Lane sum = lane.source(0);
    return sum.bits() == 16 && adds(sum) && reads_.at(sum) == 1 &&
           !((sum.alu()->fp_math_ctrl | lane.alu()->fp_math_ctrl) & nir_fp_no_fast_math);
  }

  void add_operand(Sum& sum, std::vector<Pending>& pending, Lane user, unsigned index, bool negated) {
    const Lane source = user.source(index);
    const SignedLane operand = SignedLane::of(source).negated_if(negated);
    const Lane lane = operand.lane;
    const bool belongs = reads_.at(source) == 1 && reads_.at(lane) == 1 && lane.alu() &&
                         lane.instr()->block == user.instr()->block &&
                         forbids_reordering(lane) == forbids_reordering(user);
    if (belongs && (adds(lane) || widens_sum(lane)) && (is_fast_ || is_written(lane) == is_written(user))) {
      pending.push_back({operand, newest(sum)});
    } else if (belongs && lane.op() == nir_op_fmul) {
      sum.fp_math_ctrl |= lane.alu()->fp_math_ctrl;
      sum.terms.push_back({lane.source(0), lane.source(1), operand.negated, user.instr(), newest(sum)});
    } else {
      sum.terms.push_back({lane, {}, operand.negated, user.instr(), newest(sum)});
    }
  }

  bool is_fast_;
  bool may_widen_;
  const LaneMap<unsigned>& reads_;
  LaneMap<char> inner_;
};

// The f16 value that a factor is, if it is one.
std::optional<FloatHalf> as_half(const PassContext& context, Lane factor) {
  if (factor.is_constant())
    return is_exact_in_f16(factor.as_float()) ? std::optional(FloatHalf{{factor}}) : std::nullopt;
  SignedLane value{factor};
  if (factor.bits() == 32) {
    value = SignedLane::of(factor);
    if (value.lane.op() != nir_op_f2f32 || value.lane.source(0).bits() != 16) return std::nullopt;
    value.lane = value.lane.source(0);
  }
  FloatHalf half = FloatHalf::of(value.lane, context.nir);
  half.negated ^= value.negated;
  // A constant that turns up only here might be half of a word.
  return half.absolute || half.half.word.is_constant() ? std::nullopt : std::optional(half);
}

// Two factors can share a register if they have the same home.
struct Home {
  enum class Kind { Constant, Uniform, Loose, Register };

  Kind kind = Kind::Constant;
  std::pair<unsigned, unsigned> register_id{};

  auto operator<=>(const Home&) const = default;
};

std::optional<Home> home_of(const PassContext& context, const Half& half) {
  const Lane word = half.word;
  if (word.is_constant()) return Home{Home::Kind::Constant};
  if (word.bits() == 32 || word.def->num_components > 1) {
    return Home{Home::Kind::Register, {half.register_id().def->index, half.register_id().component}};
  }
  if (context.runs_on_scalar_unit(word.def, word.alu() != nullptr)) return Home{Home::Kind::Uniform};
  // A phi's register is settled elsewhere.
  return nir_def_is_phi(word.def) ? std::nullopt : std::optional(Home{Home::Kind::Loose});
}

struct Candidate {
  const Term* term;
  std::array<FloatHalf, 2> factors;
  std::array<Home, 2> homes;
};

// The factors are ordered so that the first lies in a register with a neighbour.
std::optional<Candidate> as_candidate(const PassContext& context, const Term& term) {
  Candidate candidate{&term, {}, {}};
  const std::array lanes = {term.first, term.second};
  for (unsigned i = 0; i < 2 && lanes[i]; i++) {
    const std::optional<FloatHalf> half = as_half(context, lanes[i]);
    const std::optional<Home> home = half ? home_of(context, half->half) : std::nullopt;
    if (!home) return std::nullopt;
    candidate.factors[i] = *half;
    candidate.homes[i] = *home;
  }
  if (candidate.homes[0] < candidate.homes[1]) {
    std::swap(candidate.factors[0], candidate.factors[1]);
    std::swap(candidate.homes[0], candidate.homes[1]);
  }
  candidate.factors[0].negated ^= term.negated;
  return candidate.homes[0].kind == Home::Kind::Register ? std::optional(candidate) : std::nullopt;
}

}  // namespace

bool Term::is_subtracted() const { return negated != (looks_negative(first) != (second && looks_negative(second))); }

bool Sum::has_written_difference() const {
  const auto subtracted = std::ranges::count_if(terms, &Term::is_subtracted);
  return is_written() && subtracted > 0 && subtracted < std::ssize(terms);
}

// In s + (a - b), a and b may be as large as they like, and s must not meet one of them alone. So the terms below an
// addition that has both signs must be added by one instruction, or before any other term is.
bool Sum::keeps_differences(std::span<const unsigned> turns) const {
  assert(turns.size() == terms.size());
  if (!has_written_difference()) return true;

  struct Part {
    std::array<unsigned, 2> by_sign{};
    unsigned first_turn = ~0u;
    unsigned last_turn = 0;
    unsigned in_last_turn = 0;

    void add(const Part& other) {
      for (unsigned sign = 0; sign < 2; sign++) by_sign[sign] += other.by_sign[sign];
      first_turn = std::min(first_turn, other.first_turn);
      if (other.last_turn > last_turn) in_last_turn = 0;
      if (other.last_turn >= last_turn) in_last_turn += other.in_last_turn;
      last_turn = std::max(last_turn, other.last_turn);
    }
  };
  std::vector<Part> parts(readers.size());
  for (std::size_t i = 0; i < terms.size(); i++) {
    const unsigned subtracted = terms[i].is_subtracted();
    parts[terms[i].addition].add({{1 - subtracted, subtracted}, turns[i], turns[i], 1});
  }
  for (std::size_t i = parts.size(); i-- > 1;) parts[readers[i]].add(parts[i]);

  std::vector<unsigned> sorted(turns.begin(), turns.end());
  std::ranges::sort(sorted);
  return std::ranges::all_of(parts, [&](const Part& part) {
    const auto all_earlier = std::ranges::lower_bound(sorted, part.last_turn) - sorted.begin();
    const unsigned own_earlier = part.by_sign[0] + part.by_sign[1] - part.in_last_turn;
    return part.by_sign[0] == 0 || part.by_sign[1] == 0 || part.first_turn == part.last_turn ||
           own_earlier == all_earlier;
  });
}

std::vector<Sum> find_sums(const PassContext& context, const LaneMap<unsigned>& reads, bool may_widen) {
  assert(context.impl->valid_metadata & nir_metadata_instr_index);
  SumFinder finder(context, reads, may_widen);
  std::vector<Sum> sums;
  nir_foreach_block_reverse (block, context.impl) {
    nir_foreach_instr_reverse (instr, block) {
      const Lane lane{nir_instr_def(instr)};
      if (lane && finder.is_root(lane) && (context.settings.eager || !context.runs_on_scalar_unit(lane.def, true))) {
        sums.push_back(finder.flatten(lane));
      }
    }
  }
  return sums;
}

void find_twins(const PassContext& context, std::span<Sum> sums) {
  using Shape = std::vector<std::array<Home, 2>>;
  std::map<std::pair<unsigned, Shape>, Sum*> waiting;
  for (Sum& sum : sums) {
    Shape shape;
    for (const Term& term : sum.terms) {
      const std::optional<Candidate> candidate = as_candidate(context, term);
      if (candidate) shape.push_back(candidate->homes);
    }
    if (sum.result.bits() != 16 || shape.size() < sum.terms.size()) continue;
    // One instruction adds the first two, whichever way round.
    if (shape.size() > 1) std::sort(shape.begin(), shape.begin() + 2);
    const auto [twin, is_first] = waiting.try_emplace({sum.result.instr()->block->index, shape}, &sum);
    if (is_first) continue;
    sum.has_twin = twin->second->has_twin = true;
    waiting.erase(twin);
  }
}

Pairing pair_terms(const PassContext& context, const Sum& sum, bool only_products) {
  // By the factors' homes, whether it is a product, and the half of its first factor.
  std::map<std::tuple<std::array<Home, 2>, bool, bool>, Candidate> waiting;
  std::vector<bool> paired(sum.terms.size());
  Pairing pairing;
  for (const Term& term : sum.terms) {
    const std::optional<Candidate> candidate = as_candidate(context, term);
    if (!candidate || (only_products && !term.second)) continue;
    const bool upper = candidate->factors[0].half.is_upper(), is_product = static_cast<bool>(term.second);
    const auto partner = waiting.extract({candidate->homes, is_product, !upper});
    if (!partner) {
      waiting.insert_or_assign({candidate->homes, is_product, upper}, *candidate);
      continue;
    }
    const Candidate &low = upper ? partner.mapped() : *candidate, &high = upper ? *candidate : partner.mapped();
    const bool is_splat = is_product && low.factors[1].half == high.factors[1].half;
    pairing.pairs.push_back({{low.term, high.term},
                             {{{low.factors[0], high.factors[0]}, {low.factors[1], high.factors[1]}}},
                             low.homes[1].kind == Home::Kind::Loose && !is_splat});
    paired[low.term - sum.terms.data()] = paired[high.term - sum.terms.data()] = true;
  }
  for (std::size_t i = 0; i < sum.terms.size(); i++) {
    if (!paired[i]) pairing.singles.push_back(&sum.terms[i]);
  }
  return pairing;
}

}  // namespace halfwave::sums
