// SPDX-License-Identifier: MIT
#include "compiler/attempt.h"

#include <algorithm>
#include <cmath>

#include "compiler/target/tuning.h"

namespace halfwave {
namespace {

// These save many instructions or round trips, in shaders that take long to compile.
constexpr std::array kSureGains = {Rule::GuardAddresses, Rule::MergeStores, Rule::TradeWords};
// So do these, once a shader has so many instructions.
constexpr std::array kSureGainsOfLargeShaders = {Rule::BatchLoads, Rule::Prefetch, Rule::DeferUnpacking,
                                                 Rule::ShareReduction};
constexpr std::size_t kLargeShader = 1400;
constexpr std::array kTradesOfAccuracy = {Rule::Dot2, Rule::PackTruncate, Rule::Relax};
constexpr double kClearlyLess = 0.9;

}  // namespace

bool Attempt::needs_a_rival() const {
  const bool gains =
      made_any(kSureGains) || (estimate.instructions >= kLargeShader && made_any(kSureGainsOfLargeShaders));
  return (is_changed || rewrites.any()) && (!gains || estimate.spills > 0);
}

bool Attempt::loses_to(const Attempt& plain) const {
  if (rewrites.none() || estimate.spills != plain.estimate.spills)
    return rewrites.none() || estimate.spills > plain.estimate.spills;
  const auto ratio = [&](double Estimate::* figure) {
    return std::max(estimate.*figure, 1.0) / std::max(plain.estimate.*figure, 1.0);
  };
  const double work = ratio(&Estimate::vector_cycles), latency = ratio(&Estimate::latency);
  // In a tiny shader, which waits for memory either way, the figure's last digit decides nothing against less work.
  if (work < kClearlyLess && estimate.inverse_throughput <= plain.estimate.inverse_throughput + 1 &&
      latency < 1 / kClearlyLess && estimate.waves >= plain.estimate.waves)
    return false;
  const double cycles = ratio(&Estimate::inverse_throughput);
  // ACO guesses that waves skip a quarter of each branch. Loads leave only those that most waves take.
  const bool hides_loads = (made(Rule::BatchLoads) || made(Rule::Prefetch)) && cycles * latency < 1;
  const double time = cycles * std::pow(latency, tuning::kWeightOfLatency);
  if (time >= 1 && (work > 1 || (work == 1 && made_any(kTradesOfAccuracy)))) return true;
  if (estimate.waves < plain.estimate.waves && time > 1 - tuning::kTolerance && !hides_loads) return true;
  return std::max(cycles, time) > 1 + tuning::kTolerance && !hides_loads;
}

}  // namespace halfwave
