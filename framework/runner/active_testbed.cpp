#include "framework/runner/active_testbed.h"

#include "framework/runner/node_logs.h"
#include "framework/runner/setup.h"
#include "framework/runner/step_log.h"

namespace gdrlab {

ActiveTestbed::ActiveTestbed(const RunContext& context, const Scenario& scenario,
                             fs::path log_folder, ScenarioResult& result)
    : context_(context),
      machine_(scenario.machine),
      capabilities_(context.backend.capabilities(scenario.machine)),
      log_folder_(std::move(log_folder)),
      result_(result),
      candidates_(context, result.candidates),
      testbed_(set_up(context, scenario, candidates_, log_folder_, result)) {
  for (std::size_t i = 0; i < (scenario.peer ? 2 : 1); ++i)
    nodes_.emplace_back(testbed_->node(i), commands_log(log_folder_ / node_names.at(i)));

  if (const std::vector<RealNode> real = testbed_->real_nodes(); !real.empty()) {
    result_.nodes.clear();
    for (const auto& node : real) result_.nodes.push_back(node.name);
    if (!real[0].machine.empty()) machine_ = real[0].machine;
    capabilities_ = real[0].capabilities;
  }
  candidates_.note_displaced(scenario.given, *testbed_);
  candidates_.verify(*testbed_);
}

void ActiveTestbed::perform(const std::string& phase, const Step& step) {
  for (auto& node : nodes_) node.heading(phase + ": " + step.description);
  StepResult& record = result_.steps.emplace_back(
      StepResult{.phase = phase, .description = step.description, .id = step.id});
  const std::size_t own = step.on_peer ? 1 : 0;
  const RoleTable roles = step.on_peer ? roles_of_peer(context_.backend) : context_.roles;
  const StepContext context{.node = nodes_.at(own),
                            .peer = nodes_.size() > 1 ? &nodes_[1 - own] : nullptr,
                            .packages = testbed_->package_manager(own),
                            .roles = roles,
                            .capabilities = capabilities_,
                            .machine = machine_,
                            .diagnosis = &result_.diagnosis,
                            .stand_ins = &result_.stand_ins};
  try {
    perform_and_record(step, context,
                       {testbed_->node(own), commands_log(log_folder_ / node_names.at(own))},
                       record, context_.progress);
  } catch (const StepFailure&) {
    candidates_.mark_involved(step);
    candidates_.mark_involved(*testbed_);
    throw;
  }
  if (!record.message.empty()) context_.progress.say(indent(record.message, "      "));
  candidates_.verify(*testbed_);
}

Diagnosis ActiveTestbed::diagnose_node(std::size_t index) {
  const Progress::Task task(context_.progress, std::string("diagnose the ") + node_names.at(index));
  nodes_.at(index).heading("diagnosis");
  return diagnose(nodes_[index]);
}

void ActiveTestbed::collect() {
  result_.stand_ins.merge(testbed_->stand_ins());
  result_.emulation_notes.merge(testbed_->emulation_notes());
  result_.packages.merge(testbed_->packages());
  collect_logs(*testbed_, nodes_.size(), log_folder_, result_);
}

}  // namespace gdrlab
