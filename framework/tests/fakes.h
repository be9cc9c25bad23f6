#pragma once

#include <gmock/gmock.h>

#include <map>

#include "framework/base/errors.h"
#include "framework/base/files.h"
#include "framework/base/process.h"
#include "framework/packages/apt/apt.h"
#include "framework/steps/steps.h"
#include "framework/testbed/backend.h"
#include "framework/tests/matchers.h"
#include "framework/tests/surveyed_node.h"

namespace gdrlab {

inline void write_script(const fs::path& file, const std::string& script) {
  write_file(file, "#!/bin/sh\n" + script + "\n");
  fs::permissions(file, fs::perms(0755));
}

/// Answers each command with the result of the longest entry in `answers` that its line contains,
/// or else with success and no output.
class FakeNode : public Node {
 public:
  std::map<std::string, CommandResult> answers;
  std::function<void(const std::string& line)> before_run;  ///< It may change the answers.
  Strings history;
  std::string console_text;
  bool down = false;
  bool lost = false;
  bool apt_changes_packages = true;

  [[nodiscard]] std::string fabric_address() const override { return "192.0.2.1"; }
  CommandResult run(const Command& command) override {
    if (down) throw NodeDown("the fake node is down");
    if (lost) throw NodeLost("the fake node is lost");
    history.push_back(join(command.argv, " "));
    if (before_run) before_run(history.back());
    CommandResult result;
    if (history.back() == "uname -m") result = run_on_host(command, "/");
    std::size_t longest = 0;
    for (const auto& [part, answer] : answers) {
      if (part.size() <= longest || !contains(history.back(), part)) continue;
      longest = part.size();
      result = answer;
    }
    if (command.argv.at(0) == "apt-get" && result.ok() && apt_changes_packages) ++changes_;
    if (contains(history.back(), "*.list")) result.out = "some.list " + std::to_string(changes_);
    if (command.on_output) command.on_output(result.out);
    return result;
  }
  void put(const std::string& path, std::string_view /*contents*/) override {
    history.push_back("put " + path);
  }
  std::string get(const std::string& /*path*/) override { return {}; }
  void reboot() override { history.emplace_back("reboot"); }
  void cut_power() override { history.emplace_back("cut power"); }
  std::string console() override { return console_text; }

  /// It has no source but the usual one.
  const Apt apt{[this](const PackageRequest& request) {
    if (!request.source.name.empty())
      throw Unmet("this testbed has no package source called " + request.source.name);
    history.push_back("offer " + join(request.names, " "));
    return AptArguments{request.names};
  }};

  void answer_as(const SurveyedNode& node) {
    for (const auto& [topic, answer] : node.survey) answers["survey_" + topic] = {0, answer.rows};
  }

 private:
  int changes_ = 0;
};

/// Gives the same two fake nodes every time.
class FakeBackend : public Backend {
 public:
  std::array<FakeNode, 2> nodes;
  Capabilities has{Permission::destructive, Permission::reboot, Trait::two_nodes};
  bool setup_is_cached = false;
  std::vector<UserPackages> preparations;
  Strings image;
  std::vector<TestbedRequest> requests;

  [[nodiscard]] std::string distribution() const override { return "debian"; }
  [[nodiscard]] Capabilities capabilities(const std::string& /*machine*/) const override {
    return has;
  }
  void prepare(const UserPackages& packages) override { preparations.push_back(packages); }
  [[nodiscard]] Platform platform() const override { return {"fake"}; }
  Strings closure(const Strings& packages, bool /*with_recommends*/) override {
    Strings all = image;
    all.insert(all.end(), packages.begin(), packages.end());
    return all;
  }

  std::unique_ptr<Testbed> acquire(const TestbedRequest& request) override {
    requests.push_back(request);
    for (std::size_t i = 0; i < request.nodes.size() && !setup_is_cached; ++i) {
      for (const auto& step : request.nodes[i].setup) step.apply(nodes.at(i), nodes.at(i).apt);
    }
    return std::make_unique<FakeTestbed>(*this);
  }

 private:
  class FakeTestbed : public Testbed {
   public:
    explicit FakeTestbed(FakeBackend& backend) : backend_(backend) {}
    Node& node(std::size_t index) override { return backend_.nodes.at(index); }
    const PackageManager& package_manager(std::size_t index) override {
      return backend_.nodes.at(index).apt;
    }
    [[nodiscard]] std::set<std::string> stand_ins() const override { return {"everything"}; }
    [[nodiscard]] std::set<PackageRecord> packages() const override { return {}; }
    int shell() override { return 0; }

   private:
    FakeBackend& backend_;
  };
};

}  // namespace gdrlab
