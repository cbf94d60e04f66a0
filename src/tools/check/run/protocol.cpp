// SPDX-License-Identifier: MIT
#include "tools/check/run/protocol.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

namespace halfwave::check {
namespace {

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

bool receive_bytes(int socket, void* to, size_t size, Deadline deadline) {
  for (auto* at = static_cast<char*>(to); size > 0;) {
    int milliseconds = -1;
    if (deadline) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(*deadline - std::chrono::steady_clock::now());
      milliseconds = static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT32_MAX));
    }
    pollfd wanted{socket, POLLIN, 0};
    const int ready = poll(&wanted, 1, milliseconds);
    const ssize_t count = ready > 0 ? recv(socket, at, size, 0) : ready;
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    at += count;
    size -= count;
  }
  return true;
}

}  // namespace

bool send_message(int socket, const Message& message) {
  std::string bytes;
  const auto append_size = [&](size_t size) { bytes.append(reinterpret_cast<const char*>(&size), sizeof size); };
  append_size(message.size());
  for (const std::string& field : message) {
    append_size(field.size());
    bytes += field;
  }
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

std::optional<Message> receive_message(int socket, Deadline deadline) {
  size_t size = 0;
  if (!receive_bytes(socket, &size, sizeof size, deadline)) return std::nullopt;
  Message message(size);
  for (std::string& field : message) {
    if (!receive_bytes(socket, &size, sizeof size, deadline)) return std::nullopt;
    field.resize(size);
    if (!receive_bytes(socket, field.data(), size, deadline)) return std::nullopt;
  }
  return message;
}

}  // namespace halfwave::check
