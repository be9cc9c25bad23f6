// How a node differs from a good one. A difference goes to the cause that names it, if one does.

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "framework/diagnosis/checks/check.h"
#include "framework/diagnosis/gpu_rails.h"
#include "framework/diagnosis/traits.h"

namespace gdrlab {
namespace {

using enum Severity;

constexpr auto other_cause = "differs-from-baseline";

struct Difference {
  std::string subject;
  std::string here;  ///< Empty if the node lacks the subject, as is `good` if the baseline does.
  std::string good;
};

std::vector<Difference> differences(const NodeTrait& trait, const Facts& facts,
                                    const Facts& baseline) {
  NodeTrait::Values good;
  try {
    good = trait.read(baseline);
  } catch (const UnknownFact& unknown) {
    throw UnknownFact(fmt::format("for the baseline, {}", unknown.what()));
  }
  NodeTrait::Values here = trait.read(facts);
  std::set<std::string> subjects;
  for (const auto* values : {&here, &good}) {
    for (const auto& each : *values) subjects.insert(each.first);
  }
  // The same devices under other names are no difference. Where names have moved, as they do when
  // an adapter is gone, only the totals can be compared.
  if (trait.is_of_devices && subjects.size() > std::max(here.size(), good.size())) {
    if (trait.summary(here) == trait.summary(good)) return {};
    return {{"", trait.summary(here), trait.summary(good)}};
  }

  std::vector<Difference> found;
  for (const auto& subject : subjects) {
    if (here[subject] != good[subject]) found.push_back({subject, here[subject], good[subject]});
  }
  return found;
}

std::vector<double> numbers_in(const std::string& text) {
  static const RE2 number(R"((\d+(?:\.\d+)?))");
  std::vector<double> numbers;
  re2::StringPiece rest(text);
  for (double each = 0; RE2::FindAndConsume(&rest, number, &each);) numbers.push_back(each);
  return numbers;
}

/// Whether some number in the node's value, such as "x8 at 32 GT/s", is below the baseline's.
bool is_less(const Difference& difference) {
  const std::vector<double> here = numbers_in(difference.here);
  const std::vector<double> good = numbers_in(difference.good);
  return here.size() == good.size() && !std::ranges::equal(here, good, std::greater_equal());
}

std::pair<std::string, Severity> cause_of(const std::string& trait, const Difference& difference) {
  if (trait == "ports" && difference.good != "down") {
    if (difference.here == "down") return {"link-down", error};
    if (difference.here.empty()) return {"rdma-device-missing", error};
  }
  if (trait == "models" && difference.here.empty()) return {"device-missing", error};
  if (!is_less(difference)) return {other_cause, warning};
  if (includes({"gpus", "nvswitches", "adapters"}, trait)) return {"device-missing", error};
  if (difference.subject.empty()) return {other_cause, warning};
  if (trait == "nvlinks") return {"nvlink-down", error};
  if (trait == "ports") return {"link-degraded", warning};
  return {trait == "pcie_links" ? "pcie-link-degraded" : other_cause, warning};
}

Faults faults_of(const std::string& cause, const NodeTrait& trait, const Facts& facts,
                 const Facts& baseline) {
  const auto shown = [](const std::string& value) { return value.empty() ? "none" : value; };
  Faults faults;
  for (const auto& difference : differences(trait, facts, baseline)) {
    auto [its_cause, severity] = cause_of(trait.name, difference);
    // A device that is gone is reported once, and not for each of its traits.
    const bool is_gone = trait.is_of_devices && difference.here.empty();
    if (its_cause != cause || (is_gone && cause == other_cause)) continue;
    const std::string& subject = difference.subject;
    const std::string nic = trait.name == "ports" ? subject.substr(0, subject.find('/')) : "";
    // A link may come up yet, and jobs run without a port that is no rail.
    if ((cause != "device-missing" && is_booting(facts)) ||
        (!nic.empty() && !is_rail(rail_groups(baseline), nic)))
      severity = warning;
    faults.push_back({.severity = severity,
                      .evidence = fmt::format("{}: {}{} here, and {} on the baseline", trait.name,
                                              subject.empty() ? "" : subject + " is ",
                                              shown(difference.here), shown(difference.good)),
                      .gpu = trait.name == "nvlinks" ? subject : "",
                      .nic = nic});
  }
  return faults;
}

}  // namespace

Checks baseline_checks(const Facts& baseline) {
  static const ByName<Strings> own_causes{
      {"gpus", {"device-missing"}},
      {"nvswitches", {"device-missing"}},
      {"adapters", {"device-missing"}},
      {"models", {"device-missing"}},
      {"ports", {"link-down", "link-degraded", "rdma-device-missing"}},
      {"pcie_links", {"pcie-link-degraded"}},
      {"nvlinks", {"nvlink-down"}}};
  Checks checks;
  for (const NodeTrait& trait : node_traits()) {
    const auto own = own_causes.find(trait.name);
    for (const auto& cause :
         concatenated({other_cause}, own == own_causes.end() ? Strings{} : own->second)) {
      checks.push_back({cause, Impact::none, [cause, &trait, &baseline](const Facts& facts) {
                          return faults_of(cause, trait, facts, baseline);
                        }});
    }
  }
  return checks;
}

}  // namespace gdrlab
