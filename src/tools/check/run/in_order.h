// SPDX-License-Identifier: MIT
#pragma once

#include <cstddef>
#include <functional>

namespace halfwave::check {

// A job does its work, and returns what is to be done with the result.
using Job = std::function<std::function<void()>(size_t index)>;

// Runs jobs 0 to count - 1 on several threads, each of which first calls `make_job`. The results are handled
// one at a time and in order, so the output does not depend on the number of threads. Rethrows the first exception.
void run_in_order(size_t count, unsigned threads, const std::function<Job()>& make_job);

}  // namespace halfwave::check
