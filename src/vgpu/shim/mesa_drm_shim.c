// SPDX-License-Identifier: MIT
// Mesa's interposition of libc and its dumps of real cards, adapted by renaming. See also interpose.cpp.
// NOLINTBEGIN(bugprone-suspicious-include)
#define mmap drm_shim_libc_mmap
#define mmap64 drm_shim_libc_mmap64
#define atexit drm_shim_skip_atexit
// Every interposed call reads a debug option from the environment into a global, which races between threads.
#define debug_get_bool_option drm_shim_default_option
#define drm_shim_debug (*drm_shim_debug_flag())
#include "drm-shim/drm_shim.c"

// After it, since drm_shim.c must be the first to see libc's headers.
#include "common/amdgpu_devices.c"
// NOLINTEND(bugprone-suspicious-include)

bool drm_shim_default_option(const char* name, bool default_value) {
  (void)name;
  return default_value;
}

bool* drm_shim_debug_flag(void) {
  static _Thread_local bool flag;
  return &flag;
}

// Names that nothing can interpose. ThreadSanitizer's own stat calls __xstat, which must not lead back to it.
#define LOCAL_ALIAS(function) __attribute__((alias(#function), visibility("hidden"), nothrow, nonnull, leaf))
int drm_shim_stat(const char* path, struct stat* status) LOCAL_ALIAS(stat);
int drm_shim_fstat(int fd, struct stat* status) LOCAL_ALIAS(fstat);
