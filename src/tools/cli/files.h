// SPDX-License-Identifier: MIT
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace halfwave::cli {

// A file that is either replaced whole or left as it was.
class OutputFile {
 public:
  // Throws at once if the file cannot be written or is one of `inputs`, so that no work is wasted.
  explicit OutputFile(const std::filesystem::path& path, const std::vector<std::string>& inputs = {});

  void write(std::string_view contents) const;

 private:
  std::string name_;
  std::filesystem::path target_;  // with links followed
};

}  // namespace halfwave::cli
