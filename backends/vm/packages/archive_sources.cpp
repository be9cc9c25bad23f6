// The configuration of an Archive's apt: its sources, their pins and their indexes.

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "backends/vm/packages/archive.h"
#include "backends/vm/packages/host_apt.h"
#include "framework/base/digest.h"
#include "framework/base/errors.h"
#include "framework/base/process.h"
#include "framework/packages/apt/flat_repository.h"
#include "framework/packages/package_request.h"

namespace gdrlab::vm {
namespace {

std::string pin(const std::string& package, const std::string& which, int priority) {
  return fmt::format("Package: {}\nPin: {}\nPin-Priority: {}\n\n", package, which, priority);
}

struct IndexTrouble {
  const char* action;  ///< What could not be done with the index.
  const char* cure;
};

IndexTrouble index_trouble(const std::string& apt_errors) {
  const auto says = [&](const char* pattern) { return RE2::PartialMatch(apt_errors, pattern); };
  if (says(" is expired ")) {
    return {"use",
            "The mirror is out of date, or this host's clock is fast. If it is frozen on purpose, "
            "set Acquire::Check-Valid-Until \"false\" in the host's apt configuration"};
  }
  if (says(" is not valid yet ")) return {"use", "Set this host's clock"};
  if (says(R"(\s40[13]\s)")) {
    return {"fetch",
            "The mirror wants a login. Put it in a file of apt's auth.conf.d that you can read"};
  }
  if (says("not signed|GPG error|signature")) return {"verify", "Update debian-archive-keyring"};
  return {"fetch", "Check the network and apt's proxy settings"};
}

}  // namespace

std::string Archive::source_line(const std::string& suite) const {
  const std::string& mirror = source_.mirror_of(suite);
  return fmt::format("deb [signed-by={}{}] {} {} {}", source_.keyring.string(),
                     includes(source_.frozen_mirrors, mirror) ? " check-valid-until=no" : "",
                     mirror, suite, join(source_.components, " "));
}

Strings Archive::source_lines() const {
  Strings all{source_line(source_.suite)};
  for (const auto& suite : source_.updates) all.push_back(source_line(suite));
  return all;
}

// Pins by both codename and suite name: Debian's suites differ in codename, but all the suites of
// an Ubuntu release share one.
Strings Archive::releases_of(const std::string& suite) const {
  return {fmt::format("release o={},n={}", source_.origin, suite),
          fmt::format("release o={},a={}", source_.origin, suite)};
}

// Every path is relative to apt's working folder, so that none needs quoting.
void Archive::configure(const fs::path& local_repository) {
  for (const auto* folder :
       {"etc/apt/apt.conf.d", "etc/apt/preferences.d", "etc/apt/sources.list.d",
        "var/lib/apt/lists/partial", "var/cache/apt/archives/partial"}) {
    fs::create_directories(home_ / folder);
  }
  fs::copy(local_repository, home_ / "local");
  write_release(home_ / "local", "local");
  write_file(home_ / "status", "");

  write_file(home_ / "apt.conf", join(host_transport_settings(), "\n") + R"(
Dir "/proc/self/cwd/";
Dir::State::status "/proc/self/cwd/status";
APT::Architecture "amd64";
APT::Architectures { "amd64"; };
APT::Sandbox::User "root";
APT::Update::Error-Mode "any";
Acquire::Languages "none";
Debug::NoLocking "true";
)");
}

void Archive::add_candidates() {
  Candidates copies = user_packages_.candidates;
  for (auto& candidate : copies) {
    const PackageRecord& record = candidate.record;
    const auto copy = [&](const fs::path& entry) {
      fs::copy_file(candidate.file, entry / package_file);
      if (sha256_of_file(entry / package_file) == record.sha256) return;
      throw InputError(candidate.file.string() + " has changed since it was read");
    };
    candidate.file =
        cache_.obtain("packages", record.sha256, record.name + " " + record.version, copy) /
        package_file;
  }
  write_repository(home_ / "candidates", copies, "candidates");
}

// Both origins share one download of the index. They differ in the sources and pins that apt reads.
void Archive::write_sources() const {
  Strings own = concatenated(source_lines(), {"deb [trusted=yes] copy:/proc/self/cwd/local ./"});
  for (const auto& [name, source] : added_) own.push_back(source.line);
  write_file(home_ / "etc/apt/sources.list", join(own, "\n") + "\n");
  write_file(home_ / "candidate.list",
             fmt::format("deb [trusted=yes] copy:/proc/self/cwd/candidates ./\n{}\n{}\n",
                         join(user_packages_.repositories, "\n"), join(own, "\n")));
}

// Among `Package: *` pins, the first that matches a source wins. Above 1000, apt downgrades.
void Archive::write_pins(const Request& request) const {
  constexpr int never = -1;
  constexpr int usual = 500;
  constexpr int above_candidates = 1003;
  const std::string& preferred = request.preferred;
  std::string pins;
  const auto pin_source = [&](const Strings& releases, int priority) {
    for (const auto& release : releases) pins += pin("*", release, priority);
  };
  for (const auto& [name, source] : added_) {
    const int otherwise = includes(request.updates, name) ? usual : never;
    pin_source(source.releases, name == preferred ? above_candidates : otherwise);
  }
  const bool alone = preferred == point_release;
  const int own = preferred == own_source ? 1001 : usual;
  for (const auto& suite : source_.updates) pin_source(releases_of(suite), alone ? never : own);
  pin_source(releases_of(source_.suite), alone ? above_candidates : own);

  if (request.origin == Origin::candidate) {
    for (const auto& name : candidate_names()) {
      pins += pin(name, "release l=candidates",
                  includes(request.overriding, name) ? above_candidates + 1 : above_candidates - 1);
    }
    // A lock may hold a package's update too, which must not outrank the point release.
    for (const auto& package : alone ? std::set<PackageRecord>{} : pinned_)
      pins += pin(package.name, "version " + package.version, 1001);
    pins += pin("*", "release l=local", 500) + pin("*", "release a=now", 100) +
            pin("*", "release *", 990);  // All other sources are the user's repositories.
  }
  write_file(home_ / "etc/apt/preferences", pins);
}

// Only a question about a foreign package sees that architecture's index, which is fetched then.
void Archive::choose_architectures(bool with_foreign) {
  const fs::path setting = home_ / "etc/apt/apt.conf.d/foreign";
  fs::remove(setting);
  if (!with_foreign) return;
  write_file(setting,
             fmt::format(R"(APT::Architectures:: "{}"; Dir::Cache::srcpkgcache "foreign.bin";)",
                         foreign_architecture));
  if (has_foreign_index_) return;
  update();
  note_index();
  has_foreign_index_ = true;
}

void Archive::write_pins_and_status(const Request& request) {
  const bool has_foreign =
      contains(request.dpkg_status, fmt::format("\nArchitecture: {}\n", foreign_architecture));
  choose_architectures(has_foreign || PackageRequest{request.names}.has_foreign_package());
  write_pins(request);
  write_file(home_ / "status", request.dpkg_status);
  fs::remove(home_ / "var/cache/apt/pkgcache.bin");  // apt's staleness check sees only seconds.
}

void Archive::add_suite(const std::string& suite) {
  const std::scoped_lock lock(mutex_);
  add_source(suite, {source_line(suite), {"release n=" + suite, "release a=" + suite}});
}

void Archive::add_repository(const std::string& name, const fs::path& folder) {
  const std::scoped_lock lock(mutex_);
  if (added_.contains(name)) return;
  fs::copy(folder / name, home_ / name);
  fs::copy_file(folder / "key.gpg", home_ / name / "key.gpg");
  add_source(
      name,
      {fmt::format("deb [signed-by=/proc/self/cwd/{0}/key.gpg] copy:/proc/self/cwd/{0} ./", name),
       {"release l=" + name}});
}

bool Archive::has_source(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return added_.contains(name);
}

void Archive::add_source(const std::string& name, const AddedSource& source) {
  if (added_.contains(name)) return;
  write_file(home_ / "added.list", source.line + "\n");
  const CommandResult result =
      run_on_host(apt(Origin::archive, {"apt-get", "update", "-qq", "--no-list-cleanup",
                                        "-oDir::Etc::sourcelist=/proc/self/cwd/added.list",
                                        "-oDir::Cache::srcpkgcache=", "-oDir::Cache::pkgcache="}),
                  home_.path());
  if (!result.ok()) {
    throw TestbedError(
        fmt::format("cannot use the package index of {}: {}", name, first_complaint(result)));
  }
  added_[name] = source;
  has_foreign_index_ = false;
  write_sources();
  note_index();
}

void Archive::note_index() {
  index_ = Digest()
               .field(check_on_host("ask apt for its version", {{"apt-get", "--version"}}))
               .tree(home_ / "var/lib/apt/lists")
               .finish();
}

void Archive::update() {
  const Command update = apt(Origin::candidate, {"apt-get", "update", "-qq"});
  const CommandResult result = run_on_host(update, home_.path());
  if (result.ok()) return;
  if (!user_packages_.repositories.empty() &&
      run_on_host(apt(Origin::archive, {"apt-get", "update", "-qq"}), home_.path()).ok()) {
    throw InputError(fmt::format(
        "cannot use a --repo: {}\nCheck the line, and name its key with [signed-by=FILE].",
        first_complaint(result)));
  }
  blame_mirror(result);
}

void Archive::blame_mirror(const CommandResult& update) const {
  const std::string complaint = first_complaint(update);
  const auto named = std::ranges::find_if(
      source_.updates, [&](const std::string& each) { return contains(complaint, each); });
  // A mirror that lacks the release lacks its updates too, and apt may report the updates first.
  const bool only_updates = named != source_.updates.end() &&
                            !contains(update.err, source_.suite + " ") &&
                            !contains(update.err, source_.suite + "/");
  const std::string& suite = only_updates ? *named : source_.suite;
  const std::string way_out =
      fmt::format("name another mirror with {}{}.",
                  suite.ends_with("-security") ? "--security-mirror" : "--mirror",
                  only_updates ? ". --updates none leaves the updates out" : "");
  const auto [action, cure] = index_trouble(update.err);
  throw TestbedError(fmt::format("cannot {} the package index of {} at {}: {}\n{}, or {}", action,
                                 suite, without_password(source_.mirror_of(suite)), complaint, cure,
                                 way_out));
}

}  // namespace gdrlab::vm
