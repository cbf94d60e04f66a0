// SPDX-License-Identifier: MIT
#pragma once

#include <exception>
#include <string>
#include <string_view>

namespace halfwave::cli {

// Replaces control characters other than newlines and tabs, so that a file's name cannot steer the terminal.
std::string printable(std::string_view text);

// Prints "halfwave: MESSAGE" on standard error.
void complain(std::string_view message);

// The exception's message, and the remedy if there is a usual one.
std::string describe(const std::exception& error);

// As in "1 shader" and "2 shaders".
std::string count_of(size_t count, std::string_view noun);

// A bar on standard error, if that is a terminal.
class Progress {
 public:
  explicit Progress(size_t total);
  ~Progress() { clear(); }

  void advance();
  // Makes room for a message; the next advance() draws the bar again.
  void clear() const;

 private:
  void draw() const;

  size_t total_;
  size_t done_ = 0;
  bool visible_;
};

}  // namespace halfwave::cli
