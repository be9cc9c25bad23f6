#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "framework/node/capability.h"
#include "framework/node/node.h"
#include "framework/packages/package_manager.h"

namespace gdrlab {

/// What a step does to a node's packages.
enum class PackageEffect { none, installs, purges, unknown };

inline bool is_meant_to_change(PackageEffect effect) {
  return effect == PackageEffect::installs || effect == PackageEffect::purges;
}

/// The skip reason for a scenario whose `when` steps should change packages but change none.
inline constexpr auto no_package_changes =
    "its `when` steps change no package on the node, so it tests nothing";

/// What is known of a step before it runs.
struct StepOutline {
  std::string description;
  Strings packages;  ///< The packages that must be available to the node.
  bool with_recommends = false;
  PackageEffect effect = PackageEffect::none;
  Strings purged;
  /// The step tests nothing unless it replaces one of these packages, or one from the same source.
  Strings moves;
  std::optional<Strings> targets;  ///< Set for the move of a rollout. See Step::targets.
};

/// One step of a node's set-up. A backend may skip it if it has saved the state that the same steps
/// and the same packages produce.
struct SetupStep : StepOutline {
  std::string key;  ///< Differs whenever the effect could.

  /// Different nodes' steps may run on different threads.
  std::function<void(Node&, const PackageManager&)> apply;

  Capabilities needs;

  /// Whether a node with these capabilities is already as the step would leave it.
  std::function<bool(Node&, const PackageManager&, const Capabilities&)> holds;

  /// Set if the step only checks the installed packages. Throws Unmet if they are unsuitable.
  std::function<void(const PackageVersions&)> premise;
};

/// Whose packages a node gets.
enum class Origin {
  archive,
  candidate,  ///< The user's packages and repositories, and the archive's for the rest.
};

struct NodeRequest {
  std::string name;
  std::vector<SetupStep> setup;
  std::filesystem::path log_folder;  ///< The backend keeps console.log there, and its own logs.
  Origin origin = Origin::archive;
};

struct TestbedRequest {
  std::string machine;
  std::vector<NodeRequest> nodes;
  Capabilities needs;    ///< In addition to the needs of the set-up steps.
  std::string node;      ///< The name of the node to test, or empty for any.
  std::string scenario;  ///< The scenario's id.

  /// The steps planned for the first node, so that a backend can skip a test that shows nothing.
  std::vector<StepOutline> when;
  std::vector<StepOutline> then;
};

/// A site's existing node, as opposed to one created for the scenario.
struct RealNode {
  std::string name;
  std::string machine;        ///< Its profile, if that is known.
  Capabilities capabilities;  ///< What it was found to have, and what may be done to it.
  Strings known_traces;  ///< Substrings of kernel traces that its site does not count as faults.
};

/// The stand-ins of every emulated node, whatever packages it has.
inline std::set<std::string> emulated_silicon() { return {"cuda", "gpu", "nic"}; }

inline const Strings& stand_in_names() {
  static const Strings all{
      "cluster-manager", "connectx", "cuda", "fabricmanager", "gdrcopy", "gpu", "ibsim", "nic",
      "nv-peer-mem",     "nvme",     "nvml", "ofed",          "pci-stub"};
  return all;
}

/// The nodes of one scenario. Destroying it releases them.
class Testbed {
 public:
  virtual ~Testbed() = default;

  /// In the order of the request.
  virtual Node& node(std::size_t index) = 0;
  virtual const PackageManager& package_manager(std::size_t index) = 0;

  /// The stand-ins used so far, such as "gpu" or "ofed".
  [[nodiscard]] virtual std::set<std::string> stand_ins() const = 0;

  /// Where the emulated machine departs from its profile, on this host.
  [[nodiscard]] virtual std::set<std::string> emulation_notes() const { return {}; }

  /// The packages given to its nodes in addition to their image.
  [[nodiscard]] virtual std::set<PackageRecord> packages() const = 0;

  /// Connects this process's terminal to a root shell on the first node. Returns its status.
  virtual int shell() = 0;

  /// In the order of the request. Empty if the nodes are not real.
  [[nodiscard]] virtual std::vector<RealNode> real_nodes() const { return {}; }

  /// Releases the nodes as the destructor would, but can report a failure, as a TestbedError.
  virtual void release() {}
};

/// What a backend would do with one node of a request.
struct NodePlan {
  struct Hook {
    std::string purpose;
    Strings command;
  };

  std::string name;
  const PackageManager* packages;
  std::vector<bool> applies;  ///< For each set-up step: whether the node needs it.
  std::vector<Hook> hooks;    ///< The site's commands that may be run for the node.
};

/// What a run's nodes have in common.
struct Platform {
  std::string backend;
  std::string release;
  std::string kernel;
  std::string accelerator;
  std::set<PackageRecord> packages;  ///< The packages of the image.
  std::string updates;               ///< As --updates names them. Empty for real nodes.
  bool has_real_nodes = false;
};

/// How many testbeds a backend can provide at once.
struct Capacity {
  std::size_t at_full_speed = 1;
  std::size_t at_most = 1;
  std::string limit = "this backend runs one scenario at a time";  ///< Why not more.
};

/// The names of all packages that a node has after it has installed these. Throws StepFailure if
/// it could not install them.
using Closure = std::function<Strings(const Strings& packages, bool with_recommends)>;

class Fleet;

/// A source of nodes. Making one is cheap and starts nothing.
class Backend {
 public:
  virtual ~Backend() = default;

  /// The name of the role table for its nodes.
  [[nodiscard]] virtual std::string distribution() const = 0;

  /// The site's own role table, if it replaces the distribution's.
  [[nodiscard]] virtual std::optional<std::filesystem::path> role_table() const { return {}; }

  /// Throws InputError if there is no such machine profile.
  [[nodiscard]] virtual Capabilities capabilities(const std::string& machine) const = 0;

  /// Why a capability is missing, or "" if there is nothing to add.
  [[nodiscard]] virtual std::string why_not(Capability /*missing*/) const { return {}; }

  /// Whether its nodes may be set up already. If so, the set-up's needs are not checked in advance:
  /// acquire() throws Unmet if one turns out to be unmet.
  [[nodiscard]] virtual bool finds_nodes_set_up() const { return false; }

  /// The stand-ins that all of its nodes have, whatever is installed on them.
  [[nodiscard]] virtual std::set<std::string> stand_ins() const { return {}; }

  /// Null unless its nodes outlast a run.
  virtual Fleet* fleet() { return nullptr; }

  /// Checks the host, and does the work that all testbeds share. Call it before acquire(), and
  /// again to change the user's packages or to bring a growing cache back within its limit. No
  /// testbed may be in use meanwhile.
  virtual void prepare(const UserPackages& packages) = 0;

  /// Whose packages a peer gets: the archive's, unless the user's are a stack that both ends need.
  /// Known after prepare().
  [[nodiscard]] virtual Origin peer_origin() const { return Origin::archive; }

  /// Before prepare(), only the backend and the release are known.
  [[nodiscard]] virtual Platform platform() const = 0;

  /// Known after prepare(). Up to that many threads may call closure() and acquire() at once.
  [[nodiscard]] virtual Capacity capacity() const { return {}; }

  /// The names of all packages that a node of Origin::candidate has once it has installed these.
  /// Throws StepFailure if it could not.
  virtual Strings closure(const Strings& packages, bool with_recommends) = 0;

  /// A closure() for many questions about these packages, which may trade exactness for speed.
  virtual Closure quick_closure(const Strings& /*packages*/) {
    return std::bind_front(&Backend::closure, this);
  }

  /// The versions at which a node of Origin::candidate would get these packages, which are written
  /// as in a flow. Those that cannot be had are left out. Unset if only a node could tell. It needs
  /// no prepare() unless the user has given packages.
  virtual std::optional<PackageVersions> offered(const Strings& /*packages*/) { return {}; }

  /// The file of exactly this package, from the cache or from any source. It needs no prepare().
  virtual std::optional<std::filesystem::path> file_of(const PackageRecord& /*package*/) {
    return {};
  }

  /// The file of the archive's own package of this name, if that can be had.
  virtual std::optional<std::filesystem::path> archive_build(const std::string& /*package*/) {
    return {};
  }

  /// A disposable folder for notes on how long steps take on these nodes, if it keeps any.
  virtual std::optional<std::filesystem::path> timings_folder() { return {}; }

  /// Sets up the requested nodes. Exceptions from set-up steps propagate.
  virtual std::unique_ptr<Testbed> acquire(const TestbedRequest& request) = 0;

  /// Chooses nodes as acquire() does, and changes nothing. Only a backend with a fleet can.
  virtual std::vector<NodePlan> plan(const TestbedRequest& /*request*/) { return {}; }
};

}  // namespace gdrlab
