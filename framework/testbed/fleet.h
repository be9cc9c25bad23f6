#pragma once

#include <functional>
#include <optional>

#include "framework/diagnosis/expectation.h"
#include "framework/node/node.h"

namespace gdrlab {

/// A node's lease and quarantine state in gdrlab, and what its owner allows.
struct Standing {
  Strings open_to;  ///< Patterns of the scenarios that may change it.
  bool leased = false;
  std::optional<std::string> quarantine;  ///< The reason, if it is in quarantine.
};

/// A site's nodes, by name. Thread-safe. A call that cannot reach or use its node throws
/// TestbedError.
class Fleet {
 public:
  virtual ~Fleet() = default;

  [[nodiscard]] virtual Strings names() const = 0;

  /// How many nodes may be visited at once.
  [[nodiscard]] virtual std::size_t width() const = 0;

  [[nodiscard]] virtual Expectation expectation(const std::string& name) const = 0;

  /// Runs read-only work on the node, which may be busy.
  virtual void visit(const std::string& name, const std::function<void(Node&)>& work) = 0;

  /// Runs work that uses the node's GPUs. The node is leased meanwhile, and must be idle.
  virtual void occupy(const std::string& name, const std::function<void(Node&)>& work) = 0;

  /// Keeps the scheduler's jobs off it. A node that is drained already keeps its reason.
  virtual void drain(const std::string& name, const std::string& reason) = 0;

  /// Lets jobs onto a drained node again if `may` says so of its reason. Returns whether it did.
  virtual bool resume(const std::string& name,
                      const std::function<bool(const std::string& reason)>& may) = 0;

  [[nodiscard]] virtual Standing standing(const std::string& name) const = 0;

  /// Ends its quarantine.
  virtual void clear(const std::string& name) = 0;
};

}  // namespace gdrlab
