// SPDX-License-Identifier: MIT

#include "prover.h"

#include <memory>

#include "compiler/analysis/float_rules.h"
#include "compiler/nir/loops.h"
#include "compiler/nir/pipeline.h"
#include "floats.h"
#include "nir/ac_nir.h"
#include "test_chip.h"

namespace halfwave::proofs {
namespace {

using Shader = std::unique_ptr<nir_shader, decltype(&ralloc_free)>;

Shader build(const Conditions& conditions, const Source& source) {
  static const nir_shader_compiler_options kOptions = [] {
    glsl_type_singleton_init_or_ref();
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): its enums are sets of flags.
    nir_shader_compiler_options options{};
    options.has_bfe = options.has_bitfield_select = options.has_pack_32_4x8 = true;
    options.skip_lower_packing_ops = ~0;
    return options;
  }();
  nir_builder builder = nir_builder_init_simple_shader(MESA_SHADER_COMPUTE, &kOptions, "proof");
  builder.shader->info.float_controls_execution_mode = conditions.float_modes;
  if (!(conditions.fp_math_ctrl & nir_fp_preserve_sz_inf_nan)) note_that_specials_are_ignored(builder.shader);
  builder.fp_math_ctrl = conditions.fp_math_ctrl;
  Program program(builder);
  source(program);
  note_written_sums(builder.shader);
  // Leaves 16-bit pairs and scalars, as RADV does.
  amd_gfx_level level = GFX10_3;
  nir_lower_alu_width(builder.shader, ac_nir_opt_vectorize_cb, &level);
  nir_opt_copy_prop(builder.shader);
  nir_opt_cse(builder.shader);
  nir_opt_dce(builder.shader);
  return {builder.shader, ralloc_free};
}

struct AppliedRules : Remarks {
  void made(Rule rule, SourceLine /*line*/) override { rules.insert(rule); }
  void missed(Rule /*rule*/, SourceLine /*line*/, const Refusal& /*refusal*/) override {}

  std::set<Rule> rules;
};

std::string text_of(const Shader& shader) {
  nir_index_ssa_defs(nir_shader_get_entrypoint(shader.get()));
  nir_divergence_analysis(shader.get());
  return nir_shader_as_str(shader.get(), shader.get());
}

struct Lowering {
  Shader shader;
  std::set<Rule> rules;
  bool is_eager;
};

std::vector<Lowering> lower_every_way(const Conditions& conditions, const Source& source) {
  const Chip chip = described_chip(conditions.chip);
  std::vector<Lowering> lowerings;
  for (const unsigned wave_size : {64, 32}) {
    if (wave_size == 32 && chip.level < GFX10) continue;
    for (const bool eager : {false, true}) {
      const auto applied = std::make_shared<AppliedRules>();
      // The translation knows one shape of loop.
      const halfwave_options options{
          {.mode = conditions.mode, .disabled_passes = {kLoopsPass.name}, .eager = eager, .remarks = applied}, chip};
      Shader shader = build(conditions, source);
      for (const Point point :
           {Point::BeforeAlgebraic, Point::AfterAlgebraic, Point::AfterVectorize, Point::AfterMoves}) {
        run_nir_passes({&options, shader.get(), wave_size, true}, point);
      }
      lowerings.push_back({std::move(shader), applied->rules, eager});
    }
  }
  return lowerings;
}

Assumptions assumptions_of(const Conditions& conditions) {
  const bool is_fast = conditions.mode == Mode::Fast;
  return {.minima_meet_no_nan = is_fast,
          .comparisons_meet_no_nan = is_fast && !(conditions.fp_math_ctrl & nir_fp_preserve_sz_inf_nan),
          .clamp_bounds_are_ordered = is_fast && !conditions.bounds_may_be_reversed};
}

std::optional<z3::model> solve(const z3::expr& formula) {
  z3::solver solver(formula.ctx());
  solver.add(formula);
  const z3::check_result result = solver.check();
  if (result == z3::unknown) throw std::runtime_error("Z3 gave up: " + solver.reason_unknown());
  return result == z3::sat ? std::optional(solver.get_model()) : std::nullopt;
}

// Given a NaN, a network of minima and maxima may return any of its other inputs.
z3::expr is_allowed(const Value& actual, const Meaning& source, const Value& expected, bool keeps_zero_sign) {
  z3::expr is_same = are_same(expected.value, actual.value, keeps_zero_sign) && !actual.met_nan;
  if (expected.met_nan.simplify().is_false()) return is_same;
  z3::expr is_input = are_same(expected.value, actual.value, keeps_zero_sign);
  for (const z3::expr& input : source.compared) {
    const z3::expr number = as_float(input), result = as_float(actual.value);
    is_input = is_input || (!number.mk_is_nan() && (result == number || result == -number));
  }
  return z3::ite(expected.met_nan, is_input, is_same);
}

// Inputs, in hex, on which the second shader does not give what the first defines.
std::optional<std::string> counterexample(const Conditions& conditions, nir_shader* first, nir_shader* second) {
  z3::context z;
  const Meaning expected = translate(z, first, conditions.semantics, assumptions_of(conditions)),
                actual = translate(z, second, conditions.semantics, assumptions_of(conditions));
  if (expected.outputs.empty() || expected.outputs.size() != actual.outputs.size()) {
    throw std::runtime_error("the shaders have different numbers of outputs");
  }
  if (!solve(expected.defined)) throw std::runtime_error("no input meets the assumptions");
  if (const auto inputs = solve(expected.defined && !actual.defined)) {
    return "the result becomes undefined for " + inputs->to_string();
  }

  const bool keeps_zero_sign = conditions.fp_math_ctrl & nir_fp_preserve_signed_zero;
  for (std::size_t i = 0; i < expected.outputs.size(); i++) {
    const z3::expr is_right = is_allowed(actual.outputs[i], expected, expected.outputs[i], keeps_zero_sign);
    if (const auto inputs = solve(expected.defined && !is_right)) {
      return "output " + std::to_string(i) + " differs for " + inputs->to_string();
    }
  }
  return std::nullopt;
}

// Nothing if the passes leave the source as it is.
std::optional<testing::AssertionResult> prove(const Conditions& conditions, const Source& source,
                                              const std::vector<Lowering>& lowerings) {
  const Shader before = build(conditions, source);
  std::set<std::string> seen = {text_of(before)};
  for (const Lowering& after : lowerings) {
    if (!seen.insert(text_of(after.shader)).second) continue;
    if (const auto inputs = counterexample(conditions, before.get(), after.shader.get())) {
      return testing::AssertionFailure() << text_of(before) << text_of(after.shader) << *inputs;
    }
  }
  return seen.size() > 1 ? std::optional(testing::AssertionSuccess()) : std::nullopt;
}

}  // namespace

nir_def* Program::input(unsigned bits, unsigned components) {
  nir_def* value = nir_unit_test_divergent_input(&builder_, components, bits);
  nir_intrinsic_set_base(nir_def_as_intrinsic(value), static_cast<int>(inputs_++));
  return value;
}

nir_def* Program::uniform_input(unsigned bits) {
  nir_def* value = input(bits);
  nir_def_as_intrinsic(value)->intrinsic = nir_intrinsic_unit_test_uniform_input;
  return value;
}

void Program::output(nir_def* value) { nir_unit_test_output(&builder_, value); }

void Program::access(nir_def* address) { nir_store_shared(&builder_, nir_imm_int(&builder_, 0), address); }

Program::Values Program::loop(const Values& initial, const std::function<Values(const Values&)>& step) {
  nir_def* done = input(1);
  nir_block* before = nir_cursor_current_block(builder_.cursor);
  nir_loop* loop = nir_push_loop(&builder_);
  Values carried;
  for (nir_def* value : initial) {
    nir_phi_instr* phi = nir_phi_instr_create(builder_.shader);
    nir_def_init(&phi->instr, &phi->def, 1, value->bit_size);
    nir_phi_instr_add_src(phi, before, value);
    carried.push_back(&phi->def);
  }
  nir_break_if(&builder_, done);
  const Values next = step(carried);
  for (std::size_t i = 0; i < carried.size(); i++) {
    nir_phi_instr_add_src(nir_def_as_phi(carried[i]), nir_cursor_current_block(builder_.cursor), next[i]);
    nir_instr_insert(nir_before_block(nir_loop_first_block(loop)), nir_def_instr(carried[i]));
  }
  nir_pop_loop(&builder_, loop);
  return carried;
}

testing::AssertionResult is_proven(const std::set<Rule>& rules, const Conditions& conditions, const Source& source) {
  const std::vector<Lowering> lowerings = lower_every_way(conditions, source);
  for (const Rule rule : rules) {
    const auto applies = [&](const Lowering& each) { return !each.is_eager && each.rules.contains(rule); };
    if (std::ranges::none_of(lowerings, applies)) {
      return testing::AssertionFailure() << text_of(lowerings[0].shader) << info(rule).name << " was not applied";
    }
  }
  return prove(conditions, source, lowerings).value_or(testing::AssertionFailure() << "the passes changed nothing");
}

testing::AssertionResult are_proven(unsigned count, const Conditions& conditions,
                                    const std::function<Source(unsigned seed)>& source_of) {
  constexpr unsigned kSeedsPerProof = 4;
  for (unsigned seed = 0, proven = 0; proven < count; seed++) {
    if (seed == kSeedsPerProof * count) return testing::AssertionFailure() << "the passes changed only " << proven;
    const Source source = source_of(seed);
    const std::vector<Lowering> lowerings = lower_every_way(conditions, source);
    if (std::ranges::all_of(lowerings, [](const Lowering& each) { return each.rules.empty(); })) continue;
    std::optional<testing::AssertionResult> result = prove(conditions, source, lowerings);
    if (result && !*result) return *result << "\nseed " << seed;
    proven += result.has_value();
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult needs_its_guard(Rule rule, const Conditions& conditions, const Source& source,
                                         const Source& unguarded) {
  for (const Lowering& lowering : lower_every_way(conditions, source)) {
    if (lowering.rules.contains(rule)) {
      return testing::AssertionFailure() << text_of(lowering.shader) << info(rule).name << " was applied";
    }
  }
  return differ(conditions, source, unguarded);
}

testing::AssertionResult differ(const Conditions& conditions, const Source& first, const Source& second) {
  const std::optional<std::string> inputs =
      counterexample(conditions, build(conditions, first).get(), build(conditions, second).get());
  if (!inputs) return testing::AssertionFailure() << "the rewrite would have been right";
  testing::Test::RecordProperty("counterexample", *inputs);
  return testing::AssertionSuccess();
}

}  // namespace halfwave::proofs
