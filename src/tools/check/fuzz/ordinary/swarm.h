// SPDX-License-Identifier: MIT
// Each program gets weights of its own, so that some are made of little but two or three things. A fault that needs
// those together is far likelier there than in an even mixture.
#pragma once

#include <array>
#include <numeric>

#include "tools/check/program/random.h"

namespace halfwave::check {

// `Choice` is an enumeration of `kCount` values from 0 up. The first is never left out.
template <typename Choice, size_t kCount>
class Swarm {
 public:
  Swarm(Random& random, std::array<unsigned, kCount> usual) : weights_(usual) {
    for (unsigned& weight : weights_) weight *= random.pick({0, 0, 2, 2, 20});
    weights_[0] = std::max(weights_[0], 1U);
  }

  Choice draw(Random& random) const {
    unsigned rest = random.below(std::accumulate(weights_.begin(), weights_.end(), 0U));
    size_t choice = 0;
    for (; rest >= weights_[choice]; choice++) rest -= weights_[choice];
    return static_cast<Choice>(choice);
  }

 private:
  std::array<unsigned, kCount> weights_;
};

}  // namespace halfwave::check
