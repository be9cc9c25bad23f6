#pragma once

#include "backends/vm/packages/archive.h"
#include "framework/base/progress.h"
#include "framework/packages/package_request.h"

namespace gdrlab::vm {

/// The archive's suites, by source name.
struct Suites {
  /// Sources whose suite outranks the release, such as "backports".
  std::map<std::string, std::string> others;
  /// Sources whose suites are enabled beside the release, such as "security".
  std::map<std::string, Strings> updates;
};

/// The packages to copy to a node.
struct Delivery {
  Packages packages;
  Request request;  ///< The request that chose them. Its names are passed to the node's apt.
};

/// Finds the suites and repositories of each Source, and adds them to the archive when they are
/// first asked for. Thread-safe.
class Supplier {
 public:
  Supplier(Archive& archive, Cache& cache, Progress& progress, Suites suites)
      : archive_(archive), cache_(cache), progress_(progress), suites_(std::move(suites)) {}

  /// Throws Unmet if a source is unavailable, and StepFailure if apt finds no solution.
  Delivery order(const PackageRequest& wanted, const std::string& dpkg_status, Origin origin);

  /// The requested packages that their source has for Origin::candidate, without their
  /// dependencies.
  Packages look_up(const PackageRequest& wanted);

  /// Searches the cache, and then every source.
  std::optional<fs::path> file_of(const PackageRecord& package);

  /// Whether a node of this origin would get the vendor's own OFED, and not the stand-in.
  bool offers_real_ofed(Origin origin);

  /// For a kernel that has the peer-memory interface itself, beside which the stand-in cannot load.
  void leave_out_ofed_stand_in() { needs_ofed_stand_in_ = false; }

  /// Adds every source that these packages may be from.
  void search(const std::set<PackageRecord>& packages);

 private:
  void need_series(const Request& request);
  void open_named_companions(const Request& request);
  void use_source(const Source& source, Request& request);
  void prefer(const std::string& source, Request& request);
  void prefer_previous(Request& request);
  void prefer_point_release(Request& request);
  void enable_updates(const std::string& source, Request& request);
  bool has_earlier(const std::string& name, const std::string& source);
  void add_matching(const PackageRequest& wanted, Delivery& delivery);
  Strings changed_by_user(const Request& request);
  bool take_previous_kernel(Request& request);
  std::string open_suite(const std::string& source);
  void fetch_index(const std::string& suite);
  void open_vendor(const std::string& release);
  void open_matching(const std::string& driver_version);

  Archive& archive_;
  Cache& cache_;
  Progress& progress_;
  Suites suites_;
  bool needs_ofed_stand_in_ = true;
};

/// Whether these include the vendor's own OFED, which has no soft-RoCE.
bool has_real_ofed(const Packages& packages);

}  // namespace gdrlab::vm
