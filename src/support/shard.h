// SPDX-License-Identifier: MIT
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace halfwave::support {

// One of several parts of a list, each of which takes every Nth item.
struct Shard {
  // From "I/N", which counts from 1. Throws std::runtime_error.
  static Shard parse(std::string_view text);

  template <typename Item>
  std::vector<Item> of(std::vector<Item> items) const {
    std::vector<Item> taken;
    for (size_t n = 0; n < items.size(); n++) {
      if (n % count == index) taken.push_back(std::move(items[n]));
    }
    return taken;
  }

  size_t index = 0;
  size_t count = 1;
};

}  // namespace halfwave::support
