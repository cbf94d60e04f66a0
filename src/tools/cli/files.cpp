// SPDX-License-Identifier: MIT
#include "tools/cli/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

#include "support/memory_file.h"

namespace halfwave::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const std::string& name, int error) {
  throw std::system_error(error, std::generic_category(), "cannot write " + name);
}

// A device or a pipe, such as /dev/stdout, must be written in place.
bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

mode_t permissions_for(const fs::path& path) {
  if (struct stat existing; stat(path.c_str(), &existing) == 0) return existing.st_mode & 07777;
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path, const std::vector<std::string>& inputs) : name_(path), target_(path) {
  if (is_stream(path)) return;
  std::error_code error;
  target_ = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) cannot_write(name_, error.value());
  if (fs::is_directory(target_) || !target_.has_filename()) cannot_write(name_, EISDIR);
  if (access(target_.parent_path().c_str(), W_OK | X_OK) != 0) cannot_write(name_, errno);
  if (access(target_.c_str(), W_OK) != 0 && errno != ENOENT) cannot_write(name_, errno);
  for (const std::string& input : inputs) {
    if (fs::equivalent(input, target_, error)) throw std::runtime_error("will not overwrite the input " + name_);
  }
}

void OutputFile::write(std::string_view contents) const {
  const bool in_place = is_stream(target_);
  std::string temporary = target_.parent_path() / ".halfwave-XXXXXX";
  const int file = in_place ? open(target_.c_str(), O_WRONLY | O_CLOEXEC) : mkostemp(temporary.data(), O_CLOEXEC);
  if (file < 0) cannot_write(name_, errno);

  bool written = support::write_all(file, contents);
  if (written && !in_place) {
    fchmod(file, permissions_for(target_));  // some file systems have no permissions
    written = fsync(file) == 0 && rename(temporary.c_str(), target_.c_str()) == 0;
  }
  const int error = errno;
  close(file);
  if (written) return;
  if (!in_place) unlink(temporary.c_str());
  cannot_write(name_, error);
}

}  // namespace halfwave::cli
