// SPDX-License-Identifier: MIT
#include "compiler/hooks/attempts.h"

#include <string>
#include <utility>

#include "compiler/hooks/settings.h"
#include "compiler/nir/relax.h"
#include "halfwave/hooks.h"
#include "nir.h"

namespace halfwave {
namespace {

class HeldRemarks final : public Remarks {
 public:
  void made(Rule rule, SourceLine line) override { held_.push_back({rule, std::string(line.file), line.number, {}}); }
  void missed(Rule rule, SourceLine line, const Refusal& refusal) override {
    held_.push_back({rule, std::string(line.file), line.number, refusal});
  }

  void pass_on(Remarks& listener, bool with_rewrites) const {
    for (const auto& [rule, file, line, refusal] : held_) {
      if (refusal) listener.missed(rule, {file, line}, *refusal);
      if (!refusal && with_rewrites) listener.made(rule, {file, line});
    }
  }

 private:
  struct Remark {
    Rule rule;
    std::string file;
    unsigned line;
    std::optional<Refusal> refusal;
  };
  std::vector<Remark> held_;
};

struct Side {
  explicit Side(const halfwave_options& given) : options(given) {
    options.settings.attempt = &attempt;
    if (given.settings.remarks) options.settings.remarks = remarks = std::make_shared<HeldRemarks>();
  }

  halfwave_options options;
  Attempt attempt;
  std::shared_ptr<HeldRemarks> remarks;
};

}  // namespace
}  // namespace halfwave

struct halfwave_attempts {
  const halfwave_options& given;
  nir_shader* plain_nir;
  halfwave::Side first{given};
  std::optional<halfwave::Side> second{};
  bool keeps_second = false;
};

halfwave_attempts* halfwave_attempts_create(const halfwave_options* options, const nir_shader* nir, int stage,
                                            int next_stage) {
  // The other stages may be compiled together with a neighbour.
  const bool stands_alone =
      stage == MESA_SHADER_COMPUTE || stage == MESA_SHADER_FRAGMENT ||
      (stage == MESA_SHADER_VERTEX && (next_stage == MESA_SHADER_FRAGMENT || next_stage == MESA_SHADER_NONE));
  if (!options || !stands_alone || options->settings.eager || !options->settings.runs(halfwave::kRetryPass))
    return nullptr;
  return new halfwave_attempts{*options, nir_shader_clone(nullptr, nir)};
}

const halfwave_options* halfwave_attempt_options(const halfwave_attempts* attempts, const halfwave_options* otherwise) {
  if (!attempts) return otherwise;
  return attempts->second ? &attempts->second->options : &attempts->first.options;
}

nir_shader* halfwave_next_attempt(halfwave_attempts* attempts) {
  if (!attempts || !attempts->first.attempt.needs_a_rival()) return nullptr;
  halfwave::Side& plain = attempts->second.emplace(attempts->given);
  plain.attempt.is_plain = true;
  plain.options.settings.dump_nir = false;
  // Only relax can take back what SPIR-V's translation has narrowed.
  for (const halfwave::PassName& pass : halfwave::all_passes())
    if (pass.name != halfwave::kRelaxPass.name) plain.options.settings.disabled_passes.push_back(pass.name);
  return attempts->plain_nir;
}

bool halfwave_keep_second_attempt(halfwave_attempts* attempts, nir_shader* first) {
  attempts->keeps_second = attempts->second && attempts->first.attempt.loses_to(attempts->second->attempt);
  if (attempts->keeps_second) nir_shader_replace(first, std::exchange(attempts->plain_nir, nullptr));
  return attempts->keeps_second;
}

void halfwave_attempts_destroy(halfwave_attempts* attempts) {
  if (!attempts) return;
  if (halfwave::Remarks* listener = attempts->given.settings.remarks.get()) {
    attempts->first.remarks->pass_on(*listener, !attempts->keeps_second);
    if (attempts->keeps_second && attempts->second) attempts->second->remarks->pass_on(*listener, true);
    if (attempts->keeps_second && attempts->first.attempt.rewrites.any()) listener->made(halfwave::Rule::KeepPlain, {});
  }
  ralloc_free(attempts->plain_nir);
  delete attempts;
}
