// SPDX-License-Identifier: MIT
#include "tools/check/program/networks.h"

namespace halfwave::check {

MinMax glsl_min_max() { return {min, max}; }
MinMax nan_aware_min_max() { return {nmin, nmax}; }

MinMax compare_and_select(Op comparison) {
  const auto below = [=](Value a, Value b) { return a.builder->apply(comparison, {a, b}); };
  return {[=](Value a, Value b) { return select(below(a, b), a, b); },
          [=](Value a, Value b) { return select(below(a, b), b, a); }};
}

Value median(const MinMax& ops, Value a, Value b, Value c, unsigned order) {
  const auto step = [&](unsigned bit, const auto& op, Value x, Value y) {
    return (order >> bit & 1) != 0 ? op(y, x) : op(x, y);
  };
  const Value low = step(0, ops.min, a, b);
  const Value high = step(1, ops.max, a, b);
  return step(3, ops.max, low, step(2, ops.min, high, c));
}

Network sorting_network(unsigned count) {
  static constexpr std::pair<int, int> kThree[] = {{0, 1}, {1, 2}, {0, 1}};
  static constexpr std::pair<int, int> kFour[] = {{0, 1}, {2, 3}, {0, 2}, {1, 3}, {1, 2}};
  static constexpr std::pair<int, int> kFive[] = {{0, 1}, {3, 4}, {2, 4}, {2, 3}, {0, 3},
                                                  {0, 2}, {1, 4}, {1, 3}, {1, 2}};
  if (count == 3) return kThree;
  return count == 4 ? Network(kFour) : Network(kFive);
}

Network median_of_nine_network() {
  static constexpr std::pair<int, int> kSteps[] = {{1, 2}, {4, 5}, {7, 8}, {0, 1}, {3, 4}, {6, 7}, {1, 2},
                                                   {4, 5}, {7, 8}, {0, 3}, {5, 8}, {4, 7}, {3, 6}, {1, 4},
                                                   {2, 5}, {4, 7}, {4, 2}, {6, 4}, {4, 2}};
  return kSteps;
}

Values run_network(const MinMax& ops, Network network, Values values) {
  for (const auto& [first, second] : network) {
    const Value low = ops.min(values[first], values[second]);
    values[second] = ops.max(values[first], values[second]);
    values[first] = low;
  }
  return values;
}

}  // namespace halfwave::check
