// SPDX-License-Identifier: MIT
#pragma once

#include <stdexcept>

namespace halfwave::vulkan {

// Every message is fit to show to a user.
class Error : public std::runtime_error {
  using runtime_error::runtime_error;
};

// The driver works, but has no device to offer.
class NoGpu : public Error {
  using Error::Error;
};

// The request is valid, but this device lacks a feature or exceeds a limit for it.
class Unsupported : public Error {
  using Error::Error;
};

// The GPU hung or faulted. The Device is of no more use; a new one may be.
class DeviceLost : public Error {
  using Error::Error;
};

}  // namespace halfwave::vulkan
