// SPDX-License-Identifier: MIT
#pragma once

#include <filesystem>

#include "tools/stats/row.h"

namespace halfwave::cli {

// Turns the statistics layer on for the programs that this process starts, and collects what it records.
class Recording {
 public:
  Recording();
  Recording(const Recording&) = delete;
  ~Recording();

  // Each pipeline once, in an order that does not depend on timing.
  std::vector<stats::Row> rows() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace halfwave::cli
