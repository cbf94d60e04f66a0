// SPDX-License-Identifier: MIT
// Mesa's interposition of libc, with the two changes that interpose.cpp explains, and its dumps of real cards.
// NOLINTBEGIN(bugprone-suspicious-include)
#define mmap drm_shim_libc_mmap
#define mmap64 drm_shim_libc_mmap64
#define atexit drm_shim_skip_atexit
#include "drm-shim/drm_shim.c"

// After it, since drm_shim.c must be the first to see libc's headers.
#include "common/amdgpu_devices.c"
// NOLINTEND(bugprone-suspicious-include)
