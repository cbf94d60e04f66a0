// SPDX-License-Identifier: MIT
#include "tools/check/run/worker.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <system_error>
#include <utility>

#include "support/child_process.h"
#include "tools/check/program/text.h"

namespace halfwave::check {
namespace {

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Outcome outcome_of(const Message& reply) { return static_cast<Outcome>(reply.at(kOutcome).at(0)); }

bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

// A validator prints the whole shader, with its complaints in between.
std::string with_log(std::string reason, const std::string& log) {
  constexpr size_t kLinesAtEachEnd = 5;
  const std::vector<std::string> lines = lines_of(log);
  bool skipping = false;
  for (size_t n = 0; n < lines.size(); n++) {
    const bool shown = n < kLinesAtEachEnd || n + kLinesAtEachEnd >= lines.size() || mentions(lines[n], "error");
    if (shown || !skipping) reason.append("\n").append(shown ? lines[n] : "...");
    skipping = !shown;
  }
  return reason;
}

}  // namespace

bool DeviceInfo::is_halfwave() const { return mentions(driver, "Halfwave"); }
bool DeviceInfo::lowers() const { return mentions(driver, "(mode safe)") || mentions(driver, "(mode fast)"); }
bool DeviceInfo::is_fast() const { return mentions(driver, "(mode fast"); }

Contract DeviceInfo::contract() const {
  Contract contract = !is_halfwave() ? kVulkanContract : is_fast() ? kFastContract : kSafeContract;
  contract.subgroup_size = subgroup_size;
  return contract;
}

Worker::Worker(Launch launch) : launch_(std::move(launch)) { start(); }

Worker::~Worker() {
  if (process_ == 0) return;
  // Layers report what was leaked as the device closes.
  shutdown(socket_, SHUT_WR);
  receive();
  stop(timed_out_);
  fmt::print(stderr, "{}", log_.take());
}

void Worker::start() {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot create a socket");
  }
  std::vector<std::string> words = launch_.command;
  words.push_back(launch_.device_name);
  if (launch_.count_rewrites) words.emplace_back("count-rewrites");
  try {
    process_ = support::spawn_child(words, launch_.variables, sockets[1], log_.descriptor());
  } catch (const std::system_error&) {
    for (const int socket : sockets) close(socket);
    throw;
  }
  close(sockets[1]);
  socket_ = sockets[0];

  const std::optional<Message> greeting = receive();
  if (!greeting || !greeting->at(kGreetingError).empty()) {
    const std::string ending = stop(timed_out_);
    const std::string reason = greeting ? greeting->at(kGreetingError) : "cannot open the device: " + ending;
    throw std::runtime_error(with_log(reason, log_.take()));
  }
  const std::vector<std::string> features = lines_of(greeting->at(kFeatures));
  device_ = {greeting->at(kDeviceName),          greeting->at(kDriverInfo),
             greeting->at(kDeviceDetails),       static_cast<unsigned>(std::stoul(greeting->at(kSubgroupSize))),
             {features.begin(), features.end()}, lines_of(greeting->at(kRules))};
}

std::optional<Message> Worker::receive() {
  std::optional<std::chrono::steady_clock::time_point> deadline;
  if (launch_.timeout_seconds > 0) {
    deadline = std::chrono::steady_clock::now() + std::chrono::seconds(launch_.timeout_seconds);
  }
  std::optional<Message> message = receive_message(socket_, deadline);
  timed_out_ = !message && deadline && std::chrono::steady_clock::now() >= *deadline;
  return message;
}

std::string Worker::stop(bool kill_it) {
  close(socket_);
  if (kill_it) kill(process_, SIGKILL);
  const support::Ending ending = support::wait_for_child(std::exchange(process_, 0));
  if (timed_out_) return fmt::format("no answer in {} s; --timeout sets the limit", launch_.timeout_seconds);
  return ending.describe("the driver");
}

Message Worker::ask(const Message& request) {
  Message reply(kReplySize);
  reply[kOutcome].push_back(static_cast<char>(Outcome::Failed));
  try {
    if (process_ == 0) start();
  } catch (const std::runtime_error& error) {
    reply[kReason] = error.what();  // A GPU that is being reset may be back for the next shader.
    return reply;
  }
  if (std::optional<Message> answer = send_message(socket_, request) ? receive() : std::nullopt) {
    reply = std::move(*answer);
    if (outcome_of(reply) != Outcome::Failed) return reply;
    stop(/*kill_it=*/true);
  } else {
    reply[kReason] = stop(timed_out_);
  }
  reply[kReason] = with_log(reply[kReason], log_.take());
  return reply;
}

Execution Worker::run(const Program& program, const Records& inputs, bool disassemble) {
  Message request(kRequestSize);
  request[kProgram] = to_text(program);
  request[kInputs].assign(inputs.bytes.begin(), inputs.bytes.end());
  if (disassemble) request[kWantsDisassembly].push_back('y');

  const Message reply = ask(request);
  Records outputs(output_layout(program), program.invocations);
  reply[kOutputs].copy(reinterpret_cast<char*>(outputs.bytes.data()), outputs.bytes.size());
  return {outcome_of(reply), reply[kReason], outputs, reply[kDisassembly], lines_of(reply[kRewrites]), log_.take()};
}

std::chrono::nanoseconds Worker::time_kernel(std::string_view kernel, uint32_t size, uint32_t repeats) {
  Message request(kRequestSize);
  request[kKernel] = kernel;
  request[kKernelSize] = std::to_string(size);
  request[kRepeats] = std::to_string(repeats);
  const Message reply = ask(request);
  if (outcome_of(reply) != Outcome::Ran) throw std::runtime_error(reply[kReason]);
  return std::chrono::nanoseconds(std::stoll(reply[kNanoseconds]));
}

}  // namespace halfwave::check
