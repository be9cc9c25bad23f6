#pragma once

#include <map>
#include <mutex>

#include "backends/vm/packages/package.h"
#include "framework/base/cache.h"
#include "framework/packages/candidate.h"

namespace gdrlab::vm {

struct ArchiveSource {
  std::string mirror;
  std::string suite;
  Strings components;
  fs::path keyring;
  std::string origin = "Debian";
  std::string security_mirror;
  Strings updates;         ///< The suites enabled beside `suite`, such as bookworm-security.
  Strings frozen_mirrors;  ///< Mirrors whose index may be past its Valid-Until.

  [[nodiscard]] const std::string& mirror_of(const std::string& any_suite) const {
    return any_suite.ends_with("-security") ? security_mirror : mirror;
  }
};

/// A question for apt: what would it install?
struct Request {
  Strings names;
  bool with_recommends = false;
  std::string dpkg_status;  ///< The status file of the system to install on.
  Origin origin = Origin::archive;
  std::string preferred;   ///< A source that outranks the others, even with lower versions.
  bool upgrade = false;    ///< All that is installed is upgraded too.
  bool reinstall = false;  ///< Reinstall installed names, as Origin::candidate always does.
  Strings updates;         ///< Added suites that count as enabled.
  Strings overriding;      ///< Candidates that outrank even the preferred source.
};

/// A release's packages, through the host's apt with a configuration of its own. apt checks the
/// index against the archive's signature, and each download against the index. Thread-safe.
class Archive {
 public:
  /// Values for Request::preferred: the release with its enabled updates, and the release alone.
  static constexpr auto own_source = "archive";
  static constexpr auto point_release = "release";

  /// Adds the sources in which these locked packages may be.
  using Search = std::function<void(Archive&, const std::set<PackageRecord>&)>;

  /// Fetches the index, which then stays as it is for this object's life. `local_repository` is
  /// a flat one that gdrlab built itself, and needs no signature.
  Archive(Cache& cache, ArchiveSource source, const fs::path& local_repository,
          UserPackages user_packages = {}, const Search& search = {});

  // An added source is used only by a request that prefers it or names one of its versions.
  // Adding one again does nothing.
  void add_suite(const std::string& suite);
  /// `folder` holds key.gpg, and a signed flat repository whose folder and label are `name`.
  void add_repository(const std::string& name, const fs::path& folder);
  [[nodiscard]] bool has_source(const std::string& name);

  /// The packages that apt would install. Throws StepFailure if apt finds no solution.
  Packages resolve(const Request& request);
  Packages resolve(const Strings& names, bool with_recommends, const std::string& dpkg_status,
                   Origin origin = Origin::archive);

  /// The version that apt would choose for each name that it knows, ignoring dependencies.
  Packages look_up(const Request& request);

  /// Those of these packages that apt knows, and every package that could satisfy their
  /// dependencies.
  Packages with_dependencies(const Strings& names, Origin origin);

  Strings names_starting(const std::string& prefix);
  [[nodiscard]] const Candidates& candidates() const { return user_packages_.candidates; }
  [[nodiscard]] Strings candidate_names() const;
  [[nodiscard]] const Strings& enabled_updates() const { return source_.updates; }

  /// The packages' files, in the same order.
  std::vector<fs::path> fetch(const Packages& packages, Origin origin = Origin::archive);

  /// The release and its enabled updates, as lines of sources.list.
  [[nodiscard]] Strings source_lines() const;

 private:
  static constexpr auto package_file = "package.deb";  ///< In an entry of the cache.

  struct AddedSource {
    std::string line;
    Strings releases;  ///< The `Pin:` values that match this source.
  };
  using Ask = std::function<std::string(const Command&)>;

  [[nodiscard]] std::string source_line(const std::string& suite) const;
  [[nodiscard]] Strings releases_of(const std::string& suite) const;
  void configure(const fs::path& local_repository);
  void add_candidates();
  void add_source(const std::string& name, const AddedSource& source);
  void write_sources() const;
  void write_pins(const Request& request) const;
  void update();
  [[noreturn]] void blame_mirror(const CommandResult& update) const;
  void note_index();
  [[nodiscard]] std::string remember(const Command& question, const Ask& ask) const;
  void check_locked(const Search& search);
  std::set<PackageRecord> locked_and_absent();
  [[nodiscard]] Packages records_of(const Strings& versions, Origin origin) const;
  [[nodiscard]] Command apt(Origin origin, Strings argv, const Strings& more = {}) const;
  void write_pins_and_status(const Request& request);
  void choose_architectures(bool with_foreign);

  Cache& cache_;
  ArchiveSource source_;
  UserPackages user_packages_;
  std::set<PackageRecord> pinned_;  ///< The locked packages that are in no added source.
  std::map<std::string, AddedSource> added_;
  std::string index_;  ///< A digest of the sources' contents and of apt's version.
  bool has_foreign_index_ = false;
  TempDir home_;
  std::mutex mutex_;
};

}  // namespace gdrlab::vm
