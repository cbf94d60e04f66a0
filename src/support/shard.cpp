// SPDX-License-Identifier: MIT
#include "support/shard.h"

#include <fmt/core.h>

#include <stdexcept>

#include "support/number.h"

namespace halfwave::support {

Shard Shard::parse(std::string_view text) {
  const size_t slash = text.find('/');
  const size_t number = parse_number<size_t>(text.substr(0, slash)).value_or(0);
  const size_t total = slash == std::string_view::npos ? 0 : parse_number<size_t>(text.substr(slash + 1)).value_or(0);
  if (number < 1 || number > total) {
    throw std::runtime_error(fmt::format("--shard takes I/N with I from 1 to N, as in 2/4, not '{}'", text));
  }
  return {number - 1, total};
}

}  // namespace halfwave::support
