#include "framework/steps/rollout.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "framework/base/interrupt.h"
#include "framework/diagnosis/bundle.h"
#include "framework/diagnosis/finding_text.h"
#include "framework/diagnosis/stack.h"
#include "framework/packages/move.h"
#include "framework/scenario/verb.h"
#include "framework/steps/changes.h"
#include "framework/steps/steps.h"

namespace gdrlab {
namespace {

constexpr auto baseline_on_node = "/var/lib/gdrlab/baseline.tar.gz";
constexpr auto time_for_a_topic = 2min;
constexpr auto time_to_come_up = 5min;

void move_forward(const Step& step, StepContext& context) {
  const PackageManager& packages = context.packages;
  const PackageVersions installed = packages.installed(context.node);
  const PackageState before = packages.state(context.node);
  const Move move = Move::to(step.arguments, installed, before);
  packages.install(context.node, move.request);
  if (const Strings companions = driver_companions(installed);
      move.request.upgrades_all && !companions.empty())
    packages.install(context.node, {.matching = companions});

  const PackageVersions now = packages.installed(context.node);
  const auto is_new = [&](const auto& name) {
    return now.contains(name) && !installed.contains(name);
  };
  if (before.differs_in(move.family, packages.state(context.node)) ||
      std::ranges::any_of(move.family, is_new))
    return;
  throw Unmet(fmt::format("'{}' left {} at the same version, so it tested nothing",
                          step.description, move.family.at(0)));
}

void move_all_back(StepContext& context) {
  context.packages.install(context.node, Move::back(steps::marked_packages(context.node),
                                                    context.packages.installed(context.node)));
}

void move_driver_back(StepContext& context) {
  const PackageVersions marked = steps::marked_packages(context.node);
  context.packages.install(context.node, {.names = driver_packages(marked),
                                          .matching = driver_companions(marked),
                                          .source = Source::named("previous")});
}

void take_baseline(StepContext& context) {
  const TempDir folder;
  write_bundle(folder / "bundle", survey_remote_node(context.node, time_for_a_topic));
  context.node.put(baseline_on_node, read_file(folder / "bundle"));
}

std::shared_ptr<const Facts> baseline_of(Node& node) {
  const TempDir folder;
  write_file(folder / "bundle", node.get(baseline_on_node));
  return std::make_shared<const Facts>(facts_of(read_bundle(folder / "bundle")));
}

std::size_t active_ports(const Facts& facts) {
  std::size_t count = 0;
  for (const auto& device : *facts.rdma)
    count += static_cast<std::size_t>(std::ranges::count(device.ports, "ACTIVE", &RdmaPort::state));
  return count;
}

/// Whether the ports and fabric manager are as far as they were, and the GPUs have registered.
bool has_come_up(Node& node, const Facts& baseline) {
  const Facts now =
      facts_of(survey_remote_node(node, time_for_a_topic, {"rdma", "services", "gpu_state"}));
  const auto is_registering = [](const auto& gpu) {
    return gpu.second.fabric_state == "In Progress";
  };
  if (now.gpu_states.known() && std::ranges::any_of(*now.gpu_states, is_registering)) return false;
  try {
    const auto runs = [&](const auto& service) { return includes(*now.running_services, service); };
    return active_ports(now) >= active_ports(baseline) && now.changing->empty() &&
           std::ranges::all_of(*baseline.running_services, runs);
  } catch (const UnknownFact&) {
    return false;
  }
}

/// What has not come up in time is for the diagnosis to judge.
void await_stack(StepContext& context) {
  const auto baseline = baseline_of(context.node);
  for (const Stopwatch watch;
       !has_come_up(context.node, *baseline) && watch.elapsed() < time_to_come_up;
       throw_if_interrupted())
    std::this_thread::sleep_for(2s);
  if (is_loaded(*baseline, "nvidia_peermem")) perform(steps::load("nvidia-peermem"), context);
}

void expect_no_new_fault(StepContext& context) {
  const Diagnosis found =
      diagnose(facts_of(survey_remote_node(context.node, time_for_a_topic)),
               {.baseline = baseline_of(context.node), .accepted = {"differs-from-baseline"}});
  if (!found.examined) throw StepFailure(found.overview);
  if (any_fault(found.findings)) throw DiagnosedFailure(describe(found.findings), found);
}

/// GRUB boots the highest version, so a move to a lower one leaves the old kernel running.
void expect_new_kernel_to_run(StepContext& context) {
  const Strings changes = steps::changes_since_mark(context);
  const auto is = [&](const std::string& glob) {
    return std::ranges::any_of(changes, [&](auto& line) { return glob_matches(glob, line); });
  };
  if (is("linux-image-[0-9]*: none -> *") && !is("(running kernel)*"))
    throw StepFailure("a new kernel was installed, and the node has booted its old one");
}

void expect_no_change(StepContext& context) {
  if (const Strings changes = steps::changes_since_mark(context); !changes.empty())
    throw StepFailure("it is not as it was:\n" + indent(join(changes, "\n"), "  "));
}

const Verb::Registration move_verb({
    .name = "move",
    .commands =
        [](const Step& step, const PackageManager& packages, const RoleTable& /*roles*/) {
          return std::vector{packages.install_command(
              {.names = step.arguments, .upgrades_all = step.arguments.empty()})};
        },
    .perform = move_forward,
});

const Verb::Registration on_guests_verb({.name = "on-guests",
                                         .holds = [](const Step&, StepContext&) { return true; }});

/// A real node is moved from where it is.
Steps guests_set_up() {
  Steps setup{steps::install({"ofed"}), steps::install({"driver/previous"}), steps::reboot(),
              steps::load("nvidia-peermem"), steps::install({"fabricmanager"})};
  for (auto& step : setup) step = wrapping(step, "on-guests");
  return setup;
}

Step forward(const Strings& targets) {
  Step step{
      .verb = "move",
      .arguments = targets,
      .description = targets.empty() ? "upgrade everything" : "move to " + join(targets, ", "),
      .needs = {Permission::destructive},
      .effect = PackageEffect::installs,
      .targets = targets};
  if (targets.empty()) step.packages = {PackageName::everything};
  return step;
}

Steps reboot_and_check() {
  return {steps::reboot(),
          custom_step("await", "wait for the ports and fabric manager", await_stack,
                      {Permission::destructive}),
          steps::show_changes(),
          custom_step("doctor", "doctor finds no fault that is new", expect_no_new_fault),
          steps::gpudirect_works_on_every_gpu()};
}

}  // namespace

Scenario rollout(const Strings& targets) {
  Scenario scenario{.id = rollout_id,
                    .summary = "Every GPU works after an upgrade, and again after its rollback",
                    .emulated = "The GPUs, their adapters and fabric manager were stand-ins.",
                    .tags = {"slow"},
                    .given = guests_set_up(),
                    .peer = steps::healthy(),
                    .when = {steps::mark_changes(),
                             custom_step("baseline", "take the node as its own baseline",
                                         take_baseline, {Permission::destructive}),
                             forward(targets)},
                    .then = reboot_and_check()};
  Steps& when = scenario.when;
  std::ranges::copy(reboot_and_check(), std::back_inserter(when));
  when.push_back(custom_step("kernel", "any new kernel runs", expect_new_kernel_to_run));
  if (targets.empty()) {
    when.push_back(
        custom_step("back", "roll the driver back", move_driver_back, {Permission::destructive}));
  } else {
    when.push_back(
        custom_step("back", "roll back all that moved", move_all_back, {Permission::destructive}));
    scenario.then.push_back(custom_step("same", "the node is as it was", expect_no_change));
  }
  return scenario;
}

}  // namespace gdrlab
