// SPDX-License-Identifier: MIT
// Subcommands describe their options as data, so that only parser.cpp pays for compiling CLI11.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace halfwave::cli {

constexpr int kExitFailed = 1;  // the job ran, and found a failure: a regression, a wrong result, a lost shader
constexpr int kExitError = 2;   // the job could not be done

struct Option {
  std::string names;  // "-o,--output" for an option, or "PATH" for a positional argument
  // A bool is a flag, and a vector may be given many times. A value that it holds beforehand is the default.
  std::variant<bool*, uint32_t*, uint64_t*, double*, std::string*, std::vector<std::string>*> target;
  std::string value_name;
  std::string help;
  std::vector<std::string> choices;
  bool required = false;
};

// To add one: derive from this, define a Registration, and list the file in meson.build.
class Subcommand {
 public:
  virtual ~Subcommand() = default;
  virtual std::vector<Option> options() = 0;

  // Where to put "-- COMMAND...", for a subcommand that takes one.
  virtual std::vector<std::string>* command_line() { return nullptr; }

  // Returns the exit status. An exception becomes a message and kExitError.
  virtual int run() = 0;
};

struct SubcommandEntry {
  const char* name;
  const char* summary;
  Subcommand* subcommand;
};

// In the order of meson.build.
std::vector<SubcommandEntry>& subcommands();

template <typename T>
struct Registration {
  Registration(const char* name, const char* summary) { subcommands().push_back({name, summary, &subcommand}); }
  T subcommand;
};

// Fills in the chosen subcommand's options. For --help, --version and usage errors, returns the exit status.
std::variant<Subcommand*, int> parse_arguments(std::vector<std::string> arguments);

}  // namespace halfwave::cli
