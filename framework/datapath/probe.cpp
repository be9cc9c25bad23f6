#include "framework/datapath/probe.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "framework/node/operations.h"
#include "framework/support/errors.h"
#include "framework/support/files.h"
#include "framework/support/resources.h"

namespace gdrlab {
namespace {

constexpr auto program = "/var/tmp/gdrlab/gdrlab-probe";
constexpr auto fill_file = "/var/tmp/gdrlab/fill";
constexpr auto before_file = "/var/tmp/gdrlab/before";
constexpr auto after_file = "/var/tmp/gdrlab/after";

/// The first whole line that is a JSON object with this key. Libraries may print lines too.
std::optional<nlohmann::json> find_report(std::string_view output, const std::string& key) {
  for (const auto& line : lines(output)) {
    auto report = nlohmann::json::parse(line, nullptr, false);
    if (report.contains(key)) return report;
  }
  return std::nullopt;
}

/// A reader of output, which calls `act` with the first value that is reported under the key.
std::function<void(std::string_view)> on_report(
    const std::string& key, const std::function<void(const nlohmann::json&)>& act) {
  return [key, act, output = std::string(), seen = false](std::string_view more) mutable {
    if (seen) return;
    output += more;
    if (const auto report = find_report(output, key)) {
      seen = true;
      act(report->at(key));
    }
  };
}

}  // namespace

std::string describe(const FailedCall& failure) {
  return fmt::format("{} failed: {} ({})", failure.call, failure.error, failure.code);
}

std::ostream& operator<<(std::ostream& stream, const FailedCall& failure) {
  return stream << describe(failure);
}

Probe::Probe(Node& node, MemoryKind memory, std::string_view contents, int gpu)
    : node_(node), memory_(memory), gpu_(gpu) {
  // A fresh folder that only root can write to, with no earlier transfer's files in it.
  check_fixture(
      node, "make the probe's folder",
      {{"sh", "-ec", R"(rm -rf "$0"; mkdir -m 700 "$0")", fs::path(program).parent_path()}});
  node.put(program, read_file(helper_path("gdrlab-probe")));
  node.put(fill_file, contents);
  check_fixture(node, "install the probe", {{"chmod", "755", program}});
}

std::optional<FailedCall> Probe::register_buffer(std::size_t size) {
  return run("register", {"--size", std::to_string(size)});
}

std::optional<FailedCall> Probe::write_to(const std::string& address, int port) {
  return run("write", {"--peer", address, "--port", std::to_string(port)});
}

std::optional<FailedCall> Probe::keep_writing_to(const std::string& address, int port,
                                                 const std::function<void()>& under_way) {
  return run("write", {"--peer", address, "--port", std::to_string(port), "--endless"},
             on_report("under_way", [&](const auto& /*value*/) { under_way(); }));
}

std::optional<FailedCall> Probe::serve(const std::function<void(int)>& client) {
  return run("serve", {"--before", before_file, "--after", after_file}, on_report("port", client));
}

std::string Probe::before() { return node_.get(before_file); }
std::string Probe::after() { return node_.get(after_file); }

std::optional<FailedCall> Probe::run(const std::string& action, const Strings& arguments,
                                     const std::function<void(std::string_view)>& on_output) {
  Command command{.argv = {program, action, "--address", node_.fabric_address(), "--fill",
                           fill_file, "--memory", memory_ == MemoryKind::gpu ? "gpu" : "host",
                           "--gpu", std::to_string(gpu_)},
                  .timeout = 10min,
                  .on_output = on_output};
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  const CommandResult result = node_.run(command);

  const auto report = find_report(result.out, "ok");
  if (report && !report->at("ok")) {
    return FailedCall{report->at("call"), report->at("code"), report->at("error")};
  }
  if (report && result.ok()) return std::nullopt;

  // The stack under test can crash or hang the probe. Any other silent end is the probe's fault.
  const std::string problem = "the probe did not finish: " + describe_failure(command, result);
  if (result.timed_out || result.status > 128) throw StepFailure(problem, result.out + result.err);
  throw TestbedError(problem);
}

}  // namespace gdrlab
