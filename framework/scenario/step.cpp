#include "framework/scenario/step.h"

#include <fmt/core.h>

#include "framework/datapath/transfer.h"
#include "framework/node/operations.h"
#include "framework/node/package_name.h"
#include "framework/support/errors.h"

namespace gdrlab::steps {
namespace {

using PackageAction = void (*)(Node&, const Strings&, bool);

Step package_step(const std::string& verb, const Strings& names, bool with_recommends,
                  PackageAction action) {
  return {
      .name = verb,
      .description = verb + " " + join(names, ", ") + (with_recommends ? " with recommends" : ""),
      .action =
          [=](Stage& stage) {
            action(stage.node, stage.distribution.packages(names), with_recommends);
          },
      .needs = {Capability::destructive},
      .packages = names,
      .with_recommends = with_recommends};
}

}  // namespace

Step install(const Strings& roles_or_packages, bool with_recommends) {
  return package_step("install", roles_or_packages, with_recommends,
                      [](Node& node, const Strings& packages, bool recommends) {
                        install_packages(node, packages, recommends);
                      });
}

Step fetch(const Strings& roles_or_packages, bool with_recommends) {
  return package_step("fetch", roles_or_packages, with_recommends,
                      [](Node& node, const Strings& packages, bool recommends) {
                        node.provide(packages, recommends);
                      });
}

Step upgrade(const std::string& source) {
  Step step = install({PackageName{PackageName::everything, source}.text()});
  step.name = "upgrade";
  step.description = source.empty() ? "upgrade everything" : "upgrade everything from " + source;
  return step;
}

Step purge(const Strings& roles_or_packages) {
  const auto action = [=](Stage& stage) {
    purge_packages(stage.node, stage.distribution.packages(roles_or_packages));
  };
  return {"purge", "purge " + join(roles_or_packages, ", "), action, {Capability::destructive}};
}

Step run(const std::string& script, std::chrono::seconds timeout) {
  const auto action = [=](Stage& stage) {
    const std::string expanded = stage.distribution.expand(
        script, [&](const std::string& module) { return dkms_module_version(stage.node, module); });
    check(stage.node, {.argv = {"sh", "-e", "-c", "--", expanded},
                       .timeout = timeout,
                       .environment = {"DEBIAN_FRONTEND=noninteractive"}});
  };
  return {.name = "run",
          .description = "run " + trim(script),
          .action = action,
          .needs = {Capability::destructive},
          .script = script};
}

Step load(const std::string& module) {
  return {"load",
          "load " + module,
          [=](Stage& stage) { load_module(stage.node, module); },
          {Capability::destructive}};
}

Step unload(const std::string& module) {
  return {"unload",
          "unload " + module,
          [=](Stage& stage) { unload_module(stage.node, module); },
          {Capability::destructive}};
}

Step reboot() {
  return {"reboot", "reboot", [](Stage& stage) { stage.node.reboot(); }, {Capability::reboot}};
}

Step cut_power() {
  return {
      "cut-power", "cut power", [](Stage& stage) { stage.node.cut_power(); }, {Capability::power}};
}

Step gpudirect_works() {
  const auto action = [](Stage& stage) {
    expect_delivered(rdma_write(stage.node, *stage.peer, {}),
                     stage.capabilities.contains(Capability::peer_counters));
  };
  return {"gpudirect", "GPUDirect RDMA moves bytes to the peer", action, {Capability::two_nodes}};
}

Step gpudirect_works_on_every_gpu() {
  const auto action = [](Stage& stage) {
    const Strings gpus = lines(check(stage.node, {{"ls", "/proc/driver/nvidia/gpus"}}));
    const Strings on_the_bus = lines(
        check(stage.node,
              {{"sh", "-c", "grep -l '^pci:v000010DE.*bc03' /sys/bus/pci/devices/*/modalias"}}));
    if (gpus.size() != on_the_bus.size()) {
      throw StepFailure(
          fmt::format("the driver has {} of {} GPUs", gpus.size(), on_the_bus.size()));
    }
    for (int gpu = 0; gpu < std::ssize(gpus); ++gpu) {
      try {
        expect_delivered(rdma_write(stage.node, *stage.peer, {.gpu = gpu}),
                         stage.capabilities.contains(Capability::peer_counters));
      } catch (const NodeDown&) {
        throw;
      } catch (const StepFailure& failure) {
        throw StepFailure(fmt::format("for GPU {}, {}", gpu, failure.what()), failure.symptom());
      }
    }
  };
  return {"gpudirect",
          "GPUDirect RDMA moves bytes from every GPU to the peer",
          action,
          {Capability::two_nodes}};
}

Step register_gpu_memory(std::size_t bytes) {
  const auto action = [bytes](Stage& stage) {
    if (const auto failure = Probe(stage.node, MemoryKind::gpu, "x").register_buffer(bytes)) {
      throw StepFailure(describe(*failure), describe(*failure));
    }
  };
  return {"register", "register " + format_size(bytes) + " of GPU memory", action};
}

Step gds_registers(const Strings& drivers) {
  const auto action = [drivers](Stage& stage) {
    // It looks for them as the device is opened, and lets them go as that is closed.
    const std::string listed =
        check(stage.node, {{"sh", "-c", "cat /proc/driver/nvidia-fs/modules 3</dev/nvidia-fs0"}});
    Strings missing = drivers;
    std::erase_if(missing, [&](const auto& name) { return includes(words(listed), name + ":"); });
    if (missing.empty()) return;
    const std::string problem = "nvidia-fs has not registered with " + join(missing, ", ");
    throw StepFailure(problem + ". It lists: " + join(lines(listed), ", "), problem);
  };
  return {"gds",
          drivers.empty() ? "nvidia-fs opens" : "nvidia-fs registers with " + join(drivers, ", "),
          action};
}

Step fails(Step step, const std::string& symptom) {
  step.name = "fails";
  step.description = fmt::format("fail with '{}': {}", symptom, step.description);
  step.action = [attempt = step.action, symptom](Stage& stage) {
    try {
      attempt(stage);
    } catch (const NodeDown&) {
      throw;
    } catch (const StepFailure& failure) {
      if (contains(failure.symptom(), symptom)) return;
      throw;
    }
    throw StepFailure("it did not fail");
  };
  return step;
}

Step diagnosis(const std::string& cause) {
  const auto action = [=](Stage& stage) {
    const Diagnosis found = diagnose(stage.node);
    if (stage.diagnosis != nullptr) *stage.diagnosis = found;
    if (const auto otherwise = found.unless_first(cause)) throw StepFailure(*otherwise);
  };
  return {"diagnosis", "the diagnosis ranks " + cause + " first", action};
}

Step ruled_out(const std::string& cause) {
  const auto action = [=](Stage& stage) {
    if (const auto otherwise = diagnose(stage.node).unless_gone(cause))
      throw StepFailure(*otherwise);
  };
  return {"ruled-out", "the diagnosis rules " + cause + " out", action};
}

Steps healthy() {
  return {install({"ofed"}), install({"driver"}), reboot(), load("nvidia-peermem")};
}

Steps healthy_with(const Strings& roles_or_packages) {
  Steps setup = healthy();
  setup.push_back(install(roles_or_packages));
  return setup;
}

}  // namespace gdrlab::steps
