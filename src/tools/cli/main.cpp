// SPDX-License-Identifier: MIT
#include <cstdio>
#include <stdexcept>

#include "tools/cli/subcommand.h"
#include "tools/cli/terminal.h"

int main(int argc, char** argv) {
  using namespace halfwave::cli;
  try {
    const std::variant<Subcommand*, int> parsed = parse_arguments({argv + 1, argv + argc});
    const int status =
        std::holds_alternative<int>(parsed) ? std::get<int>(parsed) : std::get<Subcommand*>(parsed)->run();
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    complain(describe(error));
    return kExitError;
  }
}
