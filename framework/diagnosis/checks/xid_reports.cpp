// The errors that GPUs and NVSwitches have reported, as framework/diagnosis/xids.yaml classes them.

#include "framework/diagnosis/checks/check.h"
#include "framework/diagnosis/xids.h"

namespace gdrlab {
namespace {

constexpr unsigned recovery_action_changed = 154;

/// All reports of one Xid number from one device.
struct XidReports {
  const XidClass* worst = nullptr;
  int count = 0;
};

Faults reported_xids(const Facts& facts) {
  static const RE2 report(R"((S?Xid) \((?:PCI:)?([\w:.]+)[^)]*\): (\d{1,9})(.*))", RE2::Latin1);
  std::map<std::tuple<std::string, std::string, unsigned>, XidReports> all;
  for (const auto& line : *facts.kernel_log) {
    std::string kind;
    std::string device;
    unsigned number = 0;
    std::string rest;
    if (!RE2::PartialMatch(line, report, &kind, &device, &number, &rest)) continue;
    const XidClass& found = class_of_xid(kind == "SXid", number, rest);
    XidReports& reports = all[{kind, device, number}];
    const bool supersedes = !found.of_switch && number == recovery_action_changed;
    if (reports.worst == nullptr || supersedes || found.severity < reports.worst->severity) {
      reports.worst = &found;
    }
    ++reports.count;
  }

  Faults faults;
  for (const auto& [event, reports] : all) {
    const auto& [kind, device, number] = event;
    const auto& [worst, count] = reports;
    Fault fault{worst->severity,
                fmt::format("{} {} on {}, {} in the kernel log", kind, number, device,
                            count == 1 ? "once" : "more than once"),
                worst->remedy};
    if (worst->severity == Severity::error && !worst->of_switch) {
      fault.gpu = contains(device, ".") ? device : device + ".0";
    }
    faults.push_back(fault);
  }
  return faults;
}

/// Never finds a fault. Makes the cause unknown if the survey did not search the log for SXids.
Faults sxids_were_kept(const Facts& facts) {
  if (!includes(*facts.log_searches, "sxid") && !nvswitches_of(facts).empty()) {
    throw UnknownFact("the survey did not keep the NVSwitches' messages");
  }
  return {};
}

}  // namespace

Checks xid_checks() {
  return {{"gpu-xid", Impact::hinders, reported_xids}, {"gpu-xid", Impact::none, sxids_were_kept}};
}

}  // namespace gdrlab
