#include "backends/vm/packages/archive.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "backends/vm/packages/host_apt.h"
#include "framework/base/digest.h"
#include "framework/base/errors.h"
#include "framework/base/process.h"
#include "framework/packages/apt/apt.h"
#include "framework/packages/package_request.h"

namespace gdrlab::vm {
namespace {

/// Runs an apt query. Status 100 is apt's "no". Any other failure is the host's, and throws.
CommandResult answer_of(const Command& question, const fs::path& folder) {
  CommandResult result = run_on_host(question, folder);
  if (!result.ok() && (result.timed_out || result.status != 100))
    throw TestbedError("the host's apt gave no answer: " + describe_failure(question, result));
  return result;
}

}  // namespace

Archive::Archive(Cache& cache, ArchiveSource source, const fs::path& local_repository,
                 UserPackages user_packages, const Search& search)
    : cache_(cache),
      source_(std::move(source)),
      user_packages_(std::move(user_packages)),
      home_(cache.scratch()) {
  configure(local_repository);
  add_candidates();
  write_sources();
  update();
  note_index();
  check_locked(search);
}

// Caches apt's answers: each takes a second, and a warm run repeats the same queries. The key
// covers everything that apt reads.
std::string Archive::remember(const Command& question, const Ask& ask) const {
  const std::string key = Digest()
                              .field(index_)
                              .tree(home_ / "etc")
                              .field(read_file(home_ / "candidate.list"))
                              .field(read_file(home_ / "apt.conf"))
                              .field(read_file(home_ / "status"))
                              .field(join(question.argv, "\n"))
                              .finish();
  const auto keep = [&](const fs::path& entry) { write_file(entry / "answer", ask(question)); };
  return read_file(cache_.obtain("answers", key, "from " + question.argv[0], keep) / "answer");
}

Command Archive::apt(Origin origin, Strings argv, const Strings& more) const {
  const bool has_own_sources =
      !user_packages_.candidates.empty() || !user_packages_.repositories.empty();
  if (origin == Origin::candidate && has_own_sources) {
    argv.insert(argv.begin() + 1, {"-oDir::Etc::sourcelist=/proc/self/cwd/candidate.list",
                                   "-oDir::Cache::srcpkgcache=candidate.bin"});
  }
  argv.insert(argv.end(), more.begin(), more.end());
  return {.argv = argv,
          .timeout = 30min,
          .environment = {"APT_CONFIG=" + (home_ / "apt.conf").string()}};
}

std::set<PackageRecord> Archive::locked_and_absent() {
  Strings names;
  for (const auto& package : user_packages_.locked) names.push_back(package.name);
  choose_architectures(PackageRequest{names}.has_foreign_package());
  std::set<PackageRecord> absent = user_packages_.locked;
  const Command show = apt(Origin::candidate, {"apt-cache", "show", "--"}, names);
  for (const auto& package : parse_index(answer_of(show, home_.path()).out))
    absent.erase(package.record());
  return absent;
}

void Archive::check_locked(const Search& search) {
  if (user_packages_.locked.empty()) return;
  std::set<PackageRecord> gone = locked_and_absent();
  std::ranges::set_difference(user_packages_.locked, gone, std::inserter(pinned_, pinned_.end()));
  if (!gone.empty() && search) {
    search(*this, gone);
    gone = locked_and_absent();
  }

  Strings listing;
  for (const auto& package : gone) listing.push_back(package.name + " " + package.version);
  if (gone.empty()) return;
  throw TestbedError(fmt::format(
      "these packages of the locked run can no longer be had:\n{}\nName a snapshot of "
      "the archive with --mirror and --security-mirror, or give the files with --package.",
      indent(join(listing, "\n"), "  ")));
}

/// Several sources can have one version with different contents. A candidate's copy wins, and then
/// a locked one.
Packages Archive::records_of(const Strings& versions, Origin origin) const {
  const Packages shown = parse_index(
      remember(apt(origin, {"apt-cache", "show", "--"}, versions), [this](const Command& show) {
        return check_on_host("read the package index", show, home_.path());
      }));
  const auto standing = [&](const Package& package) {
    const PackageRecord record = package.record();
    const bool is_candidate =
        origin == Origin::candidate &&
        std::ranges::count(user_packages_.candidates, record, &Candidate::record) > 0;
    return is_candidate ? 2 : static_cast<int>(user_packages_.locked.count(record));
  };
  std::map<std::string, Package> best;
  for (const auto& package : shown) {
    const auto [rival, is_first] = best.emplace(package.name(), package);
    if (!is_first && standing(package) > standing(rival->second)) rival->second = package;
  }
  Packages packages;
  for (const auto& [name, package] : best) {
    if (standing(package) == 0 &&
        std::ranges::count(user_packages_.locked, name, &PackageRecord::name) > 0) {
      throw TestbedError(fmt::format("apt now takes {} {}, which the locked run did not have", name,
                                     package.field("Version")));
    }
    packages.push_back(package);
  }
  return packages;
}

Packages Archive::resolve(const Strings& names, bool with_recommends,
                          const std::string& dpkg_status, Origin origin) {
  return resolve({names, with_recommends, dpkg_status, origin});
}

Packages Archive::resolve(const Request& request) {
  const std::scoped_lock lock(mutex_);
  write_pins_and_status(request);
  const Origin origin = request.origin;
  const Command simulation = apt(
      origin,
      {"apt-get", request.upgrade ? "dist-upgrade" : "install", "--simulate", "--allow-downgrades",
       origin == Origin::candidate || request.reinstall ? "--reinstall" : "--no-reinstall", "-o",
       "APT::Cmd::Pattern-Only=true",
       request.with_recommends ? "--install-recommends" : "--no-install-recommends", "--"},
      request.names);
  const std::string plan = remember(simulation, [&](const Command& command) {
    const CommandResult result = answer_of(command, home_.path());
    if (result.ok()) return result.out;
    cache_.check_free_space();
    throw StepFailure(
        fmt::format("apt cannot {}:\n{}",
                    request.upgrade ? "upgrade" : "install " + join(request.names, " "),
                    indent(last_lines(result.out + result.err, 12), "  ")),
        result.out + result.err);
  });

  Strings chosen;
  for (const auto& [name, version] : planned_versions(plan))
    chosen.push_back(fmt::format("{}={}", name, version));
  return chosen.empty() ? Packages{} : records_of(chosen, origin);
}

Packages Archive::look_up(const Request& request) {
  const std::scoped_lock lock(mutex_);
  write_pins_and_status(request);
  const Command show =
      apt(request.origin, {"apt-cache", "show", "--no-all-versions", "--"}, request.names);
  return parse_index(answer_of(show, home_.path()).out);
}

Packages Archive::with_dependencies(const Strings& names, Origin origin) {
  const std::scoped_lock lock(mutex_);
  write_pins_and_status({.origin = origin});
  const auto ask = [&](const Strings& action, const Strings& packages) {
    const Strings argv = concatenated({"apt-cache", "-oAPT::Cmd::Pattern-Only=true"}, action);
    return answer_of(apt(origin, argv, packages), home_.path()).out;
  };
  Strings all = lines(ask({"depends", "--recurse", "--important", "--"}, names));
  std::erase_if(all, [](const auto& line) { return contains(" <", line.substr(0, 1)); });
  return parse_index(ask({"show", "--no-all-versions", "--"}, all));
}

Strings Archive::names_starting(const std::string& prefix) {
  const std::scoped_lock lock(mutex_);
  write_pins_and_status({});
  return lines(check_on_host("read the package index",
                             apt(Origin::archive, {"apt-cache", "pkgnames", "--", prefix}),
                             home_.path()));
}

Strings Archive::candidate_names() const {
  Strings names;
  for (const auto& candidate : user_packages_.candidates) names.push_back(candidate.record.name);
  return names;
}

std::vector<fs::path> Archive::fetch(const Packages& packages, Origin origin) {
  const std::scoped_lock lock(mutex_);
  Strings missing;
  for (const auto& package : packages) {
    const auto [name, version, sha256] = package.record();
    if (!cache_.has("packages", sha256)) missing.push_back(fmt::format("{}={}", name, version));
  }

  std::map<std::string, fs::path> downloads;
  if (!missing.empty()) {
    choose_architectures(PackageRequest{missing}.has_foreign_package());
    const auto result =
        run_on_host(apt(origin, {"apt-get", "download", "-qq", "--"}, missing), home_.path());
    if (!result.ok()) throw TestbedError("cannot download a package: " + first_complaint(result));
    for (const auto& file : list_folder(home_.path())) {
      if (file.extension() == ".deb") downloads[sha256_of_file(file)] = file;
    }
  }

  std::vector<fs::path> files;
  for (const auto& package : packages) {
    const PackageRecord record = package.record();
    const auto keep = [&](const fs::path& entry) {
      const auto download = downloads.find(record.sha256);
      if (download == downloads.end())
        throw TestbedError(record.name + " arrived with a wrong checksum");
      fs::rename(download->second, entry / package_file);
    };
    files.push_back(
        cache_.obtain("packages", record.sha256, record.name + " " + record.version, keep) /
        package_file);
  }
  return files;
}

}  // namespace gdrlab::vm
