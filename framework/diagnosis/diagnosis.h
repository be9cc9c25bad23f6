#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "framework/diagnosis/expectation.h"
#include "framework/diagnosis/finding.h"
#include "framework/diagnosis/topology.h"

namespace gdrlab {

/// Whether GPUDirect RDMA can work on a path, judged by the node's state alone. From best to worst.
enum class Outlook { works, unknown, impaired, blocked };

std::string name_of(Outlook outlook);

struct Path {
  std::string nic;
  std::optional<Distance> distance;  ///< Unset for a software device such as soft-RoCE.
  Outlook outlook = Outlook::works;
  Strings causes;  ///< Why the outlook is worse than `works`.
};

struct Gpu {
  std::string address;
  std::string model;
  std::vector<Path> paths;  ///< One for each NIC.
};

struct Diagnosis {
  Findings findings;                           ///< The likeliest root cause first.
  std::map<std::string, std::string> unknown;  ///< Causes that could not be checked, and why.
  std::set<std::string> ruled_out;             ///< Causes that were checked and not found.
  std::vector<Gpu> gpus;
  std::string overview;
  bool examined = true;  ///< False if no GPU was found. The overview then says why.

  /// For each GPU's address and NIC's name: its host bridge, and the bridges down to it.
  std::map<std::string, Strings> upstream;

  /// False while the node boots, or while its packages or the stack's services are changing.
  bool settled = true;

  /// The causes of the top-level findings, without their consequences.
  [[nodiscard]] Strings causes() const;

  /// Unset if the cause ranks first (for why_not_ruled_out: if it is known to be absent). Otherwise
  /// says what the diagnosis shows instead.
  [[nodiscard]] std::optional<std::string> why_not_ranked_first(const std::string& cause) const;
  [[nodiscard]] std::optional<std::string> why_not_ruled_out(const std::string& cause) const;
};

/// Runs every check. A pure function. A fault that is accepted, or that the baseline has too, is
/// reported as `info`.
Diagnosis diagnose(const Facts& facts, const Expectation& expected = {});
Diagnosis diagnose(Node& node);

/// A cause for each prerequisite of multi-node NVSHMEM that the node lacks, whether or not NVSHMEM
/// is installed. Throws UnknownFact.
Strings missing_for_nvshmem(const Facts& facts);

/// Every cause that has a check.
Strings diagnosable_causes();

}  // namespace gdrlab
