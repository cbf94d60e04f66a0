// SPDX-License-Identifier: MIT
#include "tools/cli/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include "tools/vulkan/error.h"

namespace halfwave::cli {

std::string printable(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (std::iscntrl(static_cast<unsigned char>(c)) && c != '\n' && c != '\t') c = '?';
  }
  return result;
}

void complain(std::string_view message) { fmt::print(stderr, "halfwave: {}\n", printable(message)); }

std::string describe(const std::exception& error) {
  if (dynamic_cast<const vulkan::NoGpu*>(&error)) {
    return "no AMD GPU was found; to use a virtual one, name a chip, as in --gpu navi21";
  }
  return error.what();
}

std::string count_of(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Progress::Progress(size_t total) : total_(total), visible_(total > 0 && isatty(STDERR_FILENO)) { draw(); }

void Progress::advance() {
  done_++;
  draw();
}

void Progress::clear() const {
  if (visible_) fmt::print(stderr, "\r\x1b[K");
}

void Progress::draw() const {
  constexpr size_t kWidth = 30;
  if (visible_)
    fmt::print(stderr, "\r[{:<{}}] {}/{}", std::string(kWidth * done_ / total_, '#'), kWidth, done_, total_);
}

}  // namespace halfwave::cli
