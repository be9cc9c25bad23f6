#include "framework/run/loan.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <future>

#include "framework/candidate/installation.h"
#include "framework/diagnosis/kernel_log.h"
#include "framework/node/broken_archive.h"
#include "framework/support/errors.h"

namespace gdrlab {
namespace {

constexpr std::array node_names{"node", "peer"};

fs::path commands_log(const fs::path& node_folder) { return node_folder / "commands.log"; }

Step adoption_of(const Candidates& candidates) {
  Step step{.name = "candidate",
            .action = [=](Stage& stage) { reinstall(stage.node, candidates); }};
  for (const auto& candidate : candidates) step.packages.push_back(candidate.record.name);
  step.description = "replace the image's " + join(step.packages, ", ");
  return step;
}

/// Whether the node has been handed only another copy of the package, from which to upgrade.
bool awaits_upgrade(const PackageRecord& candidate, const std::set<PackageRecord>& handed) {
  return !handed.contains(candidate) &&
         std::ranges::count(handed, candidate.name, &PackageRecord::name) > 0;
}

/// A dry node has no answers, so whatever the step makes of them means nothing.
void show(Progress& progress, const std::string& phase, const Step& step, Stage& stage) {
  progress.say(fmt::format("  {}: {}", phase, step.description));
  try {
    step.action(stage);
  } catch (const Unmet& unmet) {
    progress.say(fmt::format("    (this may be skipped: {})", unmet.what()));
  } catch (const std::exception&) {
    progress.say("    (then the answers are judged)");
  }
  stage.remark->clear();
}

std::string ending(std::string_view log) {
  constexpr std::size_t most = 16 << 10;
  return last_lines(log.substr(log.size() - std::min(log.size(), most)), 80);
}

/// `log` is the record of the node's commands, in which the step's own begin at `start`.
void keep_evidence(StepResult& record, Node& node, bool answers, const fs::path& log,
                   std::uintmax_t start) {
  try {
    record.output = ending(std::string_view(read_file(log)).substr(start));
    record.kernel_log = ending(answers ? node.logs().kernel : node.console());
  } catch (const std::exception& error) {
    record.kernel_log = fmt::format("(it could not be read: {})", error.what());
  }
}

}  // namespace

Loan::Loan(const RunContext& context, const Scenario& scenario, fs::path log_folder,
           ScenarioResult& result, std::span<const Step> upcoming)
    : context_(context),
      machine_(scenario.machine),
      capabilities_(context.backend.capabilities(scenario.machine)),
      log_folder_(std::move(log_folder)),
      result_(result),
      first_step_(result.steps.size()),
      upcoming_(upcoming) {
  if (const Candidates in_the_image = candidates_among({}, false); !in_the_image.empty()) {
    adoption_ = {adoption_of(in_the_image)};
  }
  try {
    borrow(scenario);
  } catch (const StepFailure& failure) {
    blame_candidates(scenario);
    const std::string message = fmt::format("the set-up did not hold: {}", failure.what());
    if (!result_.candidates.empty()) throw StepFailure(message);
    if (dynamic_cast<const BrokenArchive*>(&failure) == nullptr) throw TestbedError(message);
    throw StepFailure(fmt::format("the archive's own packages are broken: {}", failure.what()));
  }
  meet_real_nodes();
  verify_candidates(*testbed_);
}

void Loan::meet_real_nodes() {
  const std::vector<RealNode> real = testbed_->real_nodes();
  if (real.empty()) return;
  result_.nodes.clear();
  for (const auto& node : real) result_.nodes.push_back(node.name);
  if (!real[0].machine.empty()) machine_ = real[0].machine;
  capabilities_ = real[0].capabilities;
}

Candidates Loan::candidates_among(const Strings& packages, bool with_recommends) const {
  Candidates found = context_.candidates;
  if (found.empty()) return found;
  const Strings names =
      context_.backend.closure(context_.distribution.packages(packages), with_recommends);
  std::erase_if(found, [&](const Candidate& each) { return !includes(names, each.record.name); });
  return found;
}

/// Notes the candidates of the node's set-up, as far as the step that broke.
void Loan::blame_candidates(const Scenario& scenario) {
  const auto records =
      std::span(result_.steps).subspan(first_step_, adoption_.size() + scenario.given.size());
  const auto broke = std::ranges::find(records, StepOutcome::broke, &StepResult::outcome);
  if (broke == records.end()) return;
  Steps steps = adoption_;
  steps.insert(steps.end(), scenario.given.begin(), scenario.given.end());
  for (const auto& step :
       std::span(steps).first(static_cast<std::size_t>(broke - records.begin()) + 1)) {
    for (const auto& candidate : candidates_of(step))
      result_.candidates.insert(candidate.record.name);
  }
}

Candidates Loan::candidates_of(const Step& step) const {
  try {
    return candidates_among(step.packages, step.with_recommends);
  } catch (const StepFailure&) {
    return context_.candidates;  // Any of them may be why apt finds no way.
  }
}

void Loan::verify_candidates(Testbed& testbed) {
  if (verified_.size() == context_.candidates.size() || nodes_[0].is_dry()) return;
  for (const auto& candidate : installed_on(testbed.node(0), context_.candidates)) {
    const std::string& name = candidate.record.name;
    if (awaits_upgrade(candidate.record, testbed.packages()) || !verified_.insert(name).second)
      continue;
    const Progress::Task task(context_.progress, "check the files of the candidate " + name);
    verify_installed(testbed.node(0), candidate);
    result_.candidates.insert(name);
  }
}

// A candidate may be the very fix for what keeps the peer from installing the archive's packages.
void Loan::borrow(const Scenario& scenario) {
  try {
    borrow(scenario, Origin::archive);
  } catch (const BrokenArchive&) {
    const auto steps = std::span(result_.steps).subspan(first_step_);
    const auto broke = std::ranges::find(steps, StepOutcome::broke, &StepResult::outcome);
    if (context_.origin != Origin::candidate || broke == steps.end() || broke->phase != "peer")
      throw;
    context_.progress.say(
        "The archive's packages do not install, so the peer gets the candidates too.");
    result_.steps.resize(first_step_);
    borrow(scenario, Origin::candidate);
  }
}

void Loan::borrow(const Scenario& scenario, Origin peer_origin) {
  // The backend may apply the steps on other threads, so each gets a record that will not move.
  result_.steps.reserve(first_step_ + adoption_.size() + scenario.given.size() +
                        (scenario.peer ? scenario.peer->size() : 0) + upcoming_.size());
  TestbedRequest request{.machine = scenario.machine,
                         .needs = needs_beyond_setup(scenario),
                         .node = context_.node,
                         .scenario = scenario.id,
                         .meanwhile = [this](Testbed& testbed) { start_early(testbed); }};
  const auto add_node = [&](Origin origin) {
    const std::string name = node_names.at(request.nodes.size());
    request.nodes.push_back({.name = name, .log_folder = log_folder_ / name, .origin = origin});
    fs::create_directories(log_folder_ / name);
  };
  const auto add_steps = [&](const std::string& phase, const Steps& steps) {
    NodeRequest& node = request.nodes.back();
    for (const auto& step : steps) {
      result_.steps.push_back({phase, step.description});
      node.setup.push_back(prepare(node.name, step, result_.steps.back()));
    }
  };
  add_node(context_.origin);
  add_steps("candidate", adoption_);
  add_steps("given", scenario.given);
  if (scenario.peer) {
    add_node(peer_origin);
    add_steps("peer", *scenario.peer);
  }

  receive(request);
  for (std::size_t i = first_step_; i < result_.steps.size(); ++i) {
    auto& outcome = result_.steps[i].outcome;
    if (outcome == StepOutcome::not_run) outcome = StepOutcome::cached;
  }
  for (std::size_t i = nodes_.size(); i < request.nodes.size(); ++i) {
    nodes_.emplace_back(testbed_->node(i), commands_log(request.nodes[i].log_folder));
  }
}

// If the peer's set-up fails, nothing that the node has done meanwhile counts.
void Loan::receive(const TestbedRequest& request) {
  const std::size_t steps = result_.steps.size();
  const auto candidates = result_.candidates;
  try {
    testbed_ = context_.backend.lend(request);
  } catch (const std::exception&) {
    result_.steps.resize(steps);
    result_.candidates = candidates;
    verified_.clear();
    done_early_.clear();
    nodes_.clear();
    throw;
  }
}

void Loan::start_early(Testbed& testbed) {
  nodes_.emplace_back(testbed.node(0), commands_log(log_folder_ / node_names[0]));
  verify_candidates(testbed);
  for (const auto& step : upcoming_) {
    if (!is_solitary(step)) return;
    std::exception_ptr& problem = done_early_[&step];
    try {
      perform(testbed, "when", step);
    } catch (const std::exception&) {
      problem = std::current_exception();
      return;
    }
  }
}

SetupStep Loan::prepare(const std::string& node_name, const Step& step, StepResult& record) const {
  const Distribution& distribution = context_.distribution;
  const Strings packages = distribution.packages(step.packages);
  const std::string script =
      distribution.expand(step.script, [](const auto& name) { return name; });
  const auto apply = [this, &step, &record,
                      log = commands_log(log_folder_ / node_name)](Node& node) {
    RecordingNode recorded(node, log);
    recorded.heading(record.phase + ": " + step.description);
    execute(step, {recorded, nullptr, context_.distribution, capabilities_}, record, log);
  };
  const auto holds = [this, &step, under_test = node_name == node_names[0]](
                         Node& node, const Capabilities& capabilities) {
    if (!step.holds || (under_test && !candidates_of(step).empty())) return false;
    Stage stage{node, nullptr, context_.distribution, capabilities};
    return step.holds(stage);
  };
  return {step.description,
          join({step.description, join(packages, " "), script}, "\n"),
          packages,
          step.with_recommends,
          apply,
          step.needs,
          holds};
}

void Loan::execute(const Step& step, Stage stage, StepResult& record, const fs::path& log) const {
  stage.machine = machine_;
  stage.remark = &record.message;
  if (stage.node.is_dry()) return show(context_.progress, record.phase, step, stage);

  const Progress::Task task(context_.progress, record.phase + ": " + step.description);
  const std::uintmax_t start = fs::file_size(log);
  const Stopwatch watch;
  try {
    step.action(stage);
    record.outcome = StepOutcome::held;
    record.duration = watch.elapsed();
  } catch (const std::exception& problem) {
    record.outcome =
        dynamic_cast<const Unmet*>(&problem) != nullptr ? StepOutcome::skipped : StepOutcome::broke;
    record.duration = watch.elapsed();
    record.message = problem.what();
    if (dynamic_cast<const StepFailure*>(&problem) != nullptr)
      keep_evidence(record, stage.node, dynamic_cast<const NodeDown*>(&problem) == nullptr, log,
                    start);
    throw;
  }
}

void Loan::perform(const std::string& phase, const Step& step) {
  const auto done = done_early_.extract(&step);
  if (!done) return perform(*testbed_, phase, step);
  if (done.mapped()) std::rethrow_exception(done.mapped());
}

void Loan::perform(Testbed& testbed, const std::string& phase, const Step& step) {
  for (auto& node : nodes_) node.heading(phase + ": " + step.description);
  result_.steps.push_back({phase, step.description});
  Node* peer = nodes_.size() > 1 ? &nodes_[1] : nullptr;
  try {
    execute(step, {nodes_[0], peer, context_.distribution, capabilities_, &result_.diagnosis},
            result_.steps.back(), commands_log(log_folder_ / node_names[0]));
  } catch (const StepFailure&) {
    for (const auto& candidate : candidates_of(step))
      result_.candidates.insert(candidate.record.name);
    // An upgrade names no package.
    for (const auto& [file, record, control] : context_.candidates) {
      if (testbed.packages().contains(record)) result_.candidates.insert(record.name);
    }
    throw;
  }
  if (const std::string& remark = result_.steps.back().message; !remark.empty())
    context_.progress.say(indent(remark, "      "));
  verify_candidates(testbed);
}

Diagnosis Loan::diagnose_node() {
  const Progress::Task task(context_.progress, "diagnose the node");
  nodes_[0].heading("diagnosis");
  return diagnose(nodes_[0]);
}

void Loan::note_traces(std::size_t node, std::string_view log) {
  constexpr std::size_t most = 1000;  // The logs have the rest.
  for (const auto& trace : kernel_traces(log)) {
    if (result_.kernel_traces.size() >= most) return;
    const std::string line = fmt::format("{}: {}", node_names.at(node), trace);
    if (!includes(result_.kernel_traces, line)) result_.kernel_traces.push_back(line);
  }
}

void Loan::collect() {
  result_.stand_ins.merge(testbed_->stand_ins());
  result_.packages.merge(testbed_->packages());
  for (std::size_t i = 0; i < nodes_.size(); ++i) note_traces(i, testbed_->node(i).console());

  std::vector<std::future<Logs>> reading;
  for (std::size_t i = 0; i < nodes_.size(); ++i)
    reading.push_back(std::async(std::launch::async, &Node::logs, &testbed_->node(i)));

  std::exception_ptr first_problem;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    const fs::path folder = log_folder_ / node_names.at(i);
    try {
      const Logs logs = reading[i].get();
      write_file(folder / "kernel.log", logs.kernel);
      write_file(folder / "journal.log", logs.journal);
      note_traces(i, logs.kernel);
      for (const auto& line : lines(logs.journal)) {
        constexpr std::string_view from_kernel = " kernel: ";
        const auto at = line.find(from_kernel);
        if (at != std::string::npos) note_traces(i, line.substr(at + from_kernel.size()));
      }
    } catch (const std::exception&) {
      if (!first_problem) first_problem = std::current_exception();
    }
  }
  if (first_problem) std::rethrow_exception(first_problem);
}

}  // namespace gdrlab
