#include "backends/vm/guest/agent_client.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "backends/vm/guest/terminal.h"
#include "framework/base/digest.h"
#include "framework/base/errors.h"

namespace gdrlab::vm {
namespace {

constexpr auto longest_boot = 10min;
constexpr auto time_to_die = 1min;
constexpr std::uint32_t unprompted = 0;
constexpr std::uint32_t ping_job = first_offload_job - 1;

std::string start_payload(const Strings& argv, const Strings& environment) {
  if (argv.empty()) throw TestbedError("a command has no program");
  Fields fields{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root",
                "LANG=C.UTF-8", "BASH_ENV=/usr/lib/gdrlab/bash-env"};
  fields.insert(fields.end(), environment.begin(), environment.end());
  fields.emplace_back();
  fields.insert(fields.end(), argv.begin(), argv.end());
  std::string payload = pack(fields);
  if (unpack(payload).size() != fields.size()) throw TestbedError("a command holds a NUL byte");
  if (payload.size() > FrameHeader::longest_payload) throw TestbedError("a command is too long");
  return payload;
}

}  // namespace

/// A job that the host is waiting for. If the wait is given up, the job is killed.
class AgentClient::Conversation {
 public:
  Conversation(AgentClient& client, Message opening, std::string payload)
      : client_(client), job_(++client.last_job_) {
    if (client_.down_) std::rethrow_exception(client_.down_);
    client_.open_jobs_.insert(job_);
    client_.silence_ = {};
    send(opening, std::move(payload));
  }
  Conversation(const Conversation&) = delete;
  Conversation& operator=(const Conversation&) = delete;
  ~Conversation() {
    if (!status_) send(Message::kill);
    client_.link_.flush();
    client_.open_jobs_.erase(job_);
    std::erase_if(client_.backlog_, [&](const Frame& frame) { return frame.job == job_; });
  }

  void send(Message type, std::string payload = {}) {
    client_.link_.send({type, job_, std::move(payload)});
  }
  void send_input(std::string_view bytes) { client_.send_chunks(Message::input, job_, bytes); }

  /// Waits briefly for output.
  std::optional<Frame> output() {
    auto frame = client_.receive(job_);
    if (!frame || frame->type != Message::exit) return frame;
    status_ = std::stoi(frame->payload);
    return std::nullopt;
  }

  [[nodiscard]] std::optional<int> status() const { return status_; }

 private:
  AgentClient& client_;
  std::uint32_t job_;
  std::optional<int> status_;
};

AgentClient::AgentClient(AgentLink link, OffloadHandler offload, Seconds longest_silence)
    : link_(std::move(link)), offload_(std::move(offload)), longest_silence_(longest_silence) {}

void AgentClient::attach() {
  link_.send({Message::ping, ping_job});
  await_boot("");
}

void AgentClient::await_boot(const std::string& previous) {
  try {
    for (const Stopwatch watch; watch.elapsed() < longest_boot;) {
      const auto frame = link_.receive();
      if (frame && frame->type == Message::offload) link_.send({Message::decline, frame->job});
      if (!frame || frame->type != Message::hello || frame->payload == previous) continue;
      boot_id_ = frame->payload;
      return;
    }
    throw NodeDown(fmt::format("the node did not come up within {}{}",
                               format_duration(longest_boot), link_.console().excerpt()),
                   link_.console().recent());
  } catch (const std::exception&) {
    down_ = std::current_exception();
    throw;
  }
}

std::optional<Frame> AgentClient::listen() {
  if (since_ping_.elapsed() > longest_silence_ / 20) {
    link_.send({Message::ping, ping_job});
    since_ping_ = {};
  }
  auto frame = link_.receive();
  if (frame) silence_ = {};
  if (silence_.elapsed() > longest_silence_) {
    throw NodeDown(fmt::format("the node hangs: it has not answered for {}{}",
                               format_duration(longest_silence_), link_.console().excerpt()),
                   link_.console().recent());
  }
  if (!frame || frame->type != Message::hello) return frame;

  if (frame->payload != boot_id_)
    throw NodeDown("the node rebooted unasked", link_.console().recent());
  if (frame->job == unprompted) throw TestbedError("the guest's agent was restarted");
  return std::nullopt;
}

std::optional<Frame> AgentClient::receive(std::uint32_t job) {
  const auto is_due = [&](const Frame& frame) {
    return frame.type == Message::offload ? !serving_ : frame.job == job;
  };
  if (std::ranges::none_of(backlog_, is_due)) {
    try {
      auto frame = listen();
      if (frame && (frame->type == Message::offload || open_jobs_.contains(frame->job))) {
        backlog_.push_back(std::move(*frame));
      }
    } catch (const std::exception&) {
      down_ = std::current_exception();
      throw;
    }
  }

  const auto due = std::ranges::find_if(backlog_, is_due);
  if (due == backlog_.end()) return std::nullopt;
  Frame frame = std::move(*due);
  backlog_.erase(due);
  if (frame.type != Message::offload) return frame;
  serve(frame);
  return std::nullopt;
}

void AgentClient::serve(const Frame& request) {
  const auto call = OffloadRequest::unpack(request.payload);
  std::optional<CommandResult> result;
  serving_ = !call || call->tool != host_tool;  // What that tool runs may be offloaded in turn.
  try {
    if (call) result = offload_(*call);
  } catch (const std::exception&) {
    down_ = std::current_exception();  // The guest may be frozen, or hold half of the changes.
    throw;
  }
  serving_ = false;
  silence_ = {};

  if (!result) return link_.send({Message::decline, request.job});
  send_chunks(Message::out, request.job, result->out);
  send_chunks(Message::err, request.job, result->err);
  link_.send({Message::exit, request.job, std::to_string(result->status)});
}

void AgentClient::send_chunks(Message type, std::uint32_t job, std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += chunk_size) {
    link_.send({type, job, std::string(bytes.substr(at, chunk_size))});
  }
}

CommandResult AgentClient::run(const Command& command) {
  Conversation job(*this, Message::start, start_payload(command.argv, command.environment));
  job.send_input(command.input);
  job.send(Message::input);

  CommandResult result;
  Seconds limit = command.timeout;
  for (const Stopwatch watch; !job.status();) {
    if (watch.elapsed() > limit) {
      if (std::exchange(result.timed_out, true)) break;  // It is stuck in the kernel.
      job.send(Message::kill);
      limit = watch.elapsed() + time_to_die;
    }
    const auto frame = job.output();
    if (!frame) continue;
    const bool is_out = frame->type == Message::out;
    result.collect(is_out ? result.out : result.err, frame->payload, command.output_limit);
    if (is_out && command.on_output) {
      command.on_output(frame->payload);
      silence_ = {};
    }
  }
  result.status = job.status().value_or(128 + SIGKILL);
  return result;
}

void AgentClient::reset() {
  const Conversation job(*this, Message::start, start_payload({"systemctl", "reboot"}, {}));
  try {
    await_boot(boot_id_);
  } catch (const GuestReset&) {
    return;
  }
  throw NodeDown("the node started another kernel without a reset");
}

int AgentClient::shell() {
  Terminal terminal;
  Conversation job(*this, terminal.is_interactive() ? Message::start_terminal : Message::start,
                   start_payload({"bash", "--login"}, {"TERM=" + Terminal::type()}));
  while (!job.status()) {
    if (const auto size = terminal.new_size()) job.send(Message::resize, *size);
    if (const auto typed = terminal.input()) job.send(Message::input, *typed);
    if (const auto frame = job.output()) {
      write_all(frame->type == Message::out ? STDOUT_FILENO : STDERR_FILENO, frame->payload);
    }
  }
  return *job.status();
}

void AgentClient::refresh() {
  const auto now = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch());
  control(Message::refresh, "set the guest's clock and entropy",
          pack({std::to_string(now.count()), to_hex(random_bytes(64))}));
}

void AgentClient::control(Message type, const std::string& purpose, const std::string& payload) {
  Conversation job(*this, type, payload);
  while (!job.status()) job.output();
  if (*job.status() != 0) {
    throw TestbedError(
        fmt::format("cannot {}: {}", purpose, std::generic_category().message(*job.status())));
  }
}

}  // namespace gdrlab::vm
