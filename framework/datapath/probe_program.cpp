#include "framework/datapath/probe_program.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <csignal>
#include <random>

#include "framework/base/errors.h"
#include "framework/base/files.h"
#include "framework/base/resources.h"
#include "framework/datapath/probe/memory.h"
#include "framework/node/operations.h"

namespace gdrlab {
namespace {

/// The name is random for each process, so the folder holds nobody else's files.
const fs::path& probe_folder() {
  static const fs::path folder = fmt::format("/var/tmp/gdrlab-{:016x}", fresh_seed());
  return folder;
}

constexpr auto program = "gdrlab-probe";

/// The first whole line that is a JSON object with this key. Libraries may print lines too.
std::optional<nlohmann::json> find_report(std::string_view output, const std::string& key) {
  for (const auto& line : lines(output)) {
    auto report = nlohmann::json::parse(line, nullptr, false);
    if (report.contains(key)) return report;
  }
  return std::nullopt;
}

/// The probe for the node's architecture. Those for others than this machine's are added by hand.
fs::path probe_for(Node& node) {
  const std::string theirs =
      trim(check_fixture(node, "ask for the architecture", {{"uname", "-m"}}));
  utsname ours{};
  uname(&ours);
  fs::path own = helper_path(program);
  if (theirs == ours.machine) return own;
  fs::path other = own.string() + "." + fs::path(theirs).filename().string();
  if (fs::exists(other)) return other;
  throw Unmet(
      fmt::format("the node is {0}, and this gdrlab's probe is for {1}. Copy the probe of a "
                  "gdrlab-node for {0} to {2}.",
                  theirs, ours.machine, other.string()));
}

}  // namespace

void remove_probe(Node& node) { node.run({{"rm", "-rf", probe_folder()}}); }

std::string beside_probe(const std::string& name) { return probe_folder() / name; }

void install_probe(Node& node) {
  const fs::path probe = probe_for(node);
  check_fixture(node, "make the probe's folder",
                {{"sh", "-ec", R"(rm -rf "$0"; mkdir -m 700 "$0")", probe_folder()}});
  node.put(beside_probe(program), read_file(probe));
  check_fixture(node, "install the probe", {{"chmod", "755", beside_probe(program)}});
}

ProbeOutcome run_probe(Node& node, ProbeRun run) {
  std::string unread;
  const auto listen = [&](std::string_view more) {
    unread += more;
    for (std::size_t end = 0; (end = unread.find('\n')) != std::string::npos;) {
      const auto report = nlohmann::json::parse(unread.substr(0, end), nullptr, false);
      unread.erase(0, end + 1);
      for (auto& [key, listener] : run.listeners) {
        if (listener && report.contains(key)) std::exchange(listener, nullptr)(report.at(key));
      }
    }
  };
  const Command command{.argv = concatenated({beside_probe(program)}, run.arguments),
                        .timeout = 30min,
                        .environment = run.environment,
                        .on_output = listen};
  const CommandResult result = node.run(command);

  ProbeOutcome outcome{find_report(result.out, "ok").value_or(nlohmann::json::object()),
                       std::nullopt, result.out + result.err};
  if (!outcome.report.value("ok", true)) {
    outcome.failure = FailedCall{outcome.report.at("call"), outcome.report.at("code"),
                                 outcome.report.at("error")};
    return outcome;
  }
  if (result.ok() && !outcome.report.empty()) return outcome;
  if (run.may_be_killed && !result.timed_out && result.status == 128 + SIGKILL) return outcome;

  // A hang or a crash is blamed on the stack under test. Any other exit without a report is the
  // probe's own fault.
  const std::string problem = "the probe did not finish: " + describe_failure(command, result);
  if (result.timed_out) throw StepTimeout(problem, outcome.output);
  if (result.status > 128) throw StepFailure(problem, outcome.output);
  throw TestbedError(problem);
}

const std::string& name_of(MemoryKind kind) {
  return probe::memory_kinds.at(static_cast<std::size_t>(kind));
}

void expect_no(const std::optional<FailedCall>& failure, std::string_view where) {
  if (!failure) return;
  throw StepFailure(fmt::format("on the {}, {}", where, describe(*failure)), describe(*failure));
}

std::uint64_t fresh_seed() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>()(entropy);
}

}  // namespace gdrlab
