// SPDX-License-Identifier: MIT

#include "prover.h"

#include <memory>

#include "compiler/analysis/float_rules.h"
#include "compiler/nir/pipeline.h"
#include "nir/ac_nir.h"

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

// Returns the rules that were applied.
std::set<Rule> lower(const Conditions& conditions, nir_shader* nir) {
  const auto applied = std::make_shared<AppliedRules>();
  const halfwave_options options{{.mode = conditions.mode, .remarks = applied},
                                 &*std::ranges::find(supported_chips(), conditions.chip, &Chip::name)};
  for (const Point point : {Point::BeforeAlgebraic, Point::AfterAlgebraic, Point::AfterVectorize}) {
    run_nir_passes({&options, nir, 64, true}, point);
  }
  return applied->rules;
}

// Inputs, in hex, on which the second shader does not give what the first defines.
std::optional<std::string> counterexample(const Conditions& conditions, nir_shader* first, nir_shader* second) {
  z3::context z;
  const Meaning expected = translate(z, first, conditions.semantics),
                actual = translate(z, second, conditions.semantics);
  if (expected.outputs.empty() || expected.outputs.size() != actual.outputs.size()) return "another number of outputs";

  for (std::size_t i = 0; i < expected.outputs.size(); i++) {
    z3::solver solver(z);
    const bool keeps_zero_sign = conditions.fp_math_ctrl & nir_fp_preserve_signed_zero;
    solver.add(expected.defined && !are_same(expected.outputs[i], actual.outputs[i], keeps_zero_sign));
    const z3::check_result result = solver.check();
    if (result == z3::unknown) throw std::runtime_error("Z3 gave up: " + solver.reason_unknown());
    if (result == z3::sat) return "output " + std::to_string(i) + " differs for " + solver.get_model().to_string();
  }
  return std::nullopt;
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
  const Shader before = build(conditions, source), after = build(conditions, source);
  const std::set<Rule> applied = lower(conditions, after.get());
  const auto failure = [&] { return testing::AssertionFailure() << nir_shader_as_str(after.get(), after.get()); };
  for (const Rule rule : rules) {
    if (!applied.contains(rule)) return failure() << info(rule).name << " was not applied";
  }
  const std::optional<std::string> inputs = counterexample(conditions, before.get(), after.get());
  return inputs ? failure() << *inputs : testing::AssertionSuccess();
}

testing::AssertionResult needs_its_guard(Rule rule, const Conditions& conditions, const Source& source,
                                         const Source& unguarded) {
  if (lower(conditions, build(conditions, source).get()).contains(rule)) {
    return testing::AssertionFailure() << info(rule).name << " was applied";
  }
  const std::optional<std::string> inputs =
      counterexample(conditions, build(conditions, source).get(), build(conditions, unguarded).get());
  if (!inputs) return testing::AssertionFailure() << "the rewrite would have been right";
  testing::Test::RecordProperty("counterexample", *inputs);
  return testing::AssertionSuccess();
}

}  // namespace halfwave::proofs
