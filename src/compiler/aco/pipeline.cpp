// SPDX-License-Identifier: MIT

#include "compiler/aco/pipeline.h"

#include "compiler/aco/pass.h"

namespace halfwave::machine {
namespace {

struct Step {
  PassName name;
  void (*run)(Context&);
};

constexpr auto kSteps = std::to_array<Step>({
    {kCopiesPass, cheapen_copies},
    {{"unmix", "shared conversions in place of mix instructions"}, share_conversions},
    {{"hoist", "loop-invariant arithmetic moved before its loop"}, hoist_invariants},
});

}  // namespace

void run_passes(aco::Program* program) {
  Context context(program);
  for (const Step& step : kSteps) {
    if (context.settings.runs(step.name)) step.run(context);
  }
  if (context.settings.runs(kCopiesPass)) find_accumulators(context);
}

std::vector<PassName> pass_names() {
  std::vector<PassName> names(kSteps.size());
  std::ranges::transform(kSteps, names.begin(), &Step::name);
  return names;
}

}  // namespace halfwave::machine
