// SPDX-License-Identifier: MIT
// Min/max networks that both the suite and the fuzzer use.
#pragma once

#include <functional>
#include <span>
#include <utility>

#include "tools/check/program/builder.h"

namespace halfwave::check {

// One way to write a min and a max.
struct MinMax {
  MinMax dual() const { return {max, min}; }

  std::function<Value(Value, Value)> min;
  std::function<Value(Value, Value)> max;
};
MinMax glsl_min_max();
MinMax nan_aware_min_max();
// With `<` or `<=`, and a select.
MinMax compare_and_select(Op comparison);

inline constexpr unsigned kMedianOrders = 16;
// max(min(a, b), min(max(a, b), c)). Each bit of `order` swaps the operands of one operation.
Value median(const MinMax& ops, Value a, Value b, Value c, unsigned order = 0);

// Each step leaves the lesser value at its first position.
using Network = std::span<const std::pair<int, int>>;
Network sorting_network(unsigned count);  // 3, 4 or 5
Network median_of_nine_network();         // The median ends up at position 4.
Values run_network(const MinMax& ops, Network network, Values values);

}  // namespace halfwave::check
