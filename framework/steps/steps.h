#pragma once

#include "framework/scenario/cpp_scenario.h"

namespace gdrlab {

// Builders of steps for C++ scenarios. docs/scenarios.md describes the steps' YAML form.
namespace steps {

Step install(const Strings& roles_or_packages, bool with_recommends = false);
Step fetch(const Strings& roles_or_packages, bool with_recommends = false);
Step upgrade(const std::string& source = {});
Step boot_kernel(const Strings& roles_or_packages);
Step purge(const Strings& roles_or_packages);
Step absent(const Strings& roles_or_packages);

/// Wraps an install or upgrade: the scenario is skipped unless it replaces one of these packages.
Step moving(const Step& step, const Strings& roles_or_packages);

Step run(const std::string& script, std::chrono::seconds timeout = 30min);
Step load(const std::string& module);
Step unload(const std::string& module);
Step load_at_boot(const Strings& modules);
Step kernel_parameters(const Strings& parameters);
Step reboot();
Step cut_power();
Step plug_all_cables();

/// Random bytes go by RDMA from the node's GPU memory to the peer's.
Step gpudirect_works();
Step gpudirect_works_on_every_gpu();

/// Holds if `step` breaks, and the node prints `symptom` as it does. A hang does not count.
Step fails(const Step& step, const std::string& symptom);
Step diagnosis(const std::string& cause);
Step ruled_out(const std::string& cause);

/// A set-up for guests with working adapters. A real node is tested as it is.
Steps on_connectx_guests(Steps setup);

/// The set-up of a node on which GPUDirect works.
Steps healthy();
Steps healthy_with(const Strings& roles_or_packages);

}  // namespace steps

/// An expectation between two nodes, on each of their rails.
Step on_every_rail(const std::string& description, const std::function<void(StepContext&)>& body);

/// Like on_every_rail(), but only on the first rail that can be tested.
Step on_one_rail(const std::string& description, const std::function<void(StepContext&)>& body);

}  // namespace gdrlab
