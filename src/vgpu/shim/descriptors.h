// SPDX-License-Identifier: MIT
// The file descriptors that stand for objects of the virtual GPU.
#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <mutex>

#include "vgpu/shim/ioctl.h"

namespace halfwave::vgpu {

class File : public std::enable_shared_from_this<File> {
 public:
  virtual ~File() = default;
  virtual void ioctl(unsigned long /*request*/, void* /*argument*/) { fail(ENOTTY); }
  virtual void* map(void* /*address*/, size_t /*bytes*/, int /*protection*/, int /*flags*/, off_t /*offset*/) {
    fail(ENODEV);
  }
};

// Every close, fstat and mmap of the program comes through these, which take no lock for other descriptors.
void bind_descriptor(int fd, std::shared_ptr<File> file);
void unbind_descriptor(int fd);
std::shared_ptr<File> find_descriptor(int fd);

// Gives an object a descriptor, which only this process can import. lseek finds it `size` bytes long.
int export_descriptor(std::shared_ptr<File> file, u64 size);

template <typename T>
std::shared_ptr<T> import_descriptor(int fd) {
  std::shared_ptr<T> object = std::dynamic_pointer_cast<T>(find_descriptor(fd));
  if (!object) fail(EINVAL);
  return object;
}

// The numbers by which one open device knows its buffers, contexts or sync objects.
template <typename T>
class Handles {
 public:
  u32 add(std::shared_ptr<T> object) {
    const std::lock_guard lock(mutex_);
    // libdrm indexes an array by buffer handle, so they are kept small.
    u32 handle = first_maybe_free_;
    for (auto used = objects_.find(handle); used != objects_.end() && used->first == handle; ++used) ++handle;
    first_maybe_free_ = handle + 1;
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  std::shared_ptr<T> get(u32 handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    if (found == objects_.end()) fail(ENOENT);
    return found->second;
  }

  // Zero if there is none.
  u32 handle_of(const T& object) const {
    const std::lock_guard lock(mutex_);
    for (const auto& [handle, candidate] : objects_) {
      if (candidate.get() == &object) return handle;
    }
    return 0;
  }

  void remove(u32 handle) {
    const std::lock_guard lock(mutex_);
    if (objects_.erase(handle) == 0) fail(EINVAL);
    first_maybe_free_ = std::min(first_maybe_free_, handle);
  }

 private:
  mutable std::mutex mutex_;
  std::map<u32, std::shared_ptr<T>> objects_;
  u32 first_maybe_free_ = 1;
};

}  // namespace halfwave::vgpu
