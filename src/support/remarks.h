// SPDX-License-Identifier: MIT
// Reads the file that the driver writes for HALFWAVE_EXPLAIN. compiler/hooks/remarks.h has its format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace halfwave::support {

struct Remark {
  std::string file;
  unsigned line = 0;  // 0 if it is not known.
  std::string rule;
  std::string message;
  std::string remedy;

  auto operator<=>(const Remark&) const = default;
};

struct Remarks {
  static Remarks parse(std::string_view text);

  std::vector<Remark> rules;  // Every rewrite that the driver has.
  std::vector<Remark> rewrites;
  std::vector<Remark> misses;
};

}  // namespace halfwave::support
