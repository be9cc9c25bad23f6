#include <fmt/core.h>

#include <algorithm>

#include "framework/base/errors.h"
#include "framework/cli/fleet_options.h"
#include "framework/cli/outputs.h"
#include "framework/diagnosis/bundle.h"
#include "framework/diagnosis/capture/machine_file.h"
#include "framework/diagnosis/machine.h"
#include "framework/diagnosis/redact.h"
#include "framework/report/diagnosis.h"
#include "framework/report/fleet.h"
#include "framework/report/html/diagnosis_page.h"
#include "framework/report/json.h"
#include "framework/report/own_files.h"
#include "framework/report/prometheus.h"

namespace gdrlab {
namespace {

bool is_bundle(const fs::path& file) {
  try {
    read_bundle(file);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

class DoctorCommand : public Subcommand {
 public:
  void add_options(CLI::App& command) override {
    auto* capture = add_value(command, "--capture", capture_, "BUNDLE",
                              "Also save the facts, anonymised; with --inventory, in a new folder");
    auto* from =
        add_value(command, "--from", from_, "BUNDLE", "Examine saved facts, and not this machine")
            ->excludes(capture);
    add_number(command, "--timeout", timeout_, 3600, "SECONDS",
               "How long to wait for nvidia-smi and other tools")
        ->capture_default_str();
    auto* fleet = fleet_.add_to(command, "Examine only these")->excludes(from);
    add_flag(command, "--pairs", pairs_, "Also move bytes between the nodes' GPUs, on every rail")
        ->needs(fleet);
    add_flag(command, "--drain", drain_,
             "In Slurm, drain a node with a serious or lasting error; resume it once clean")
        ->excludes(from);
    add_value(command, "--machine", expected_.machine, "NAME|FILE",
              "Expect the devices of this profile or capture")
        ->excludes(fleet);
    add_value(command, "--baseline", baseline_, "BUNDLE", "Expect what this good node has");
    add_list(command, "--accept", accepted_, "CAUSE[:DEVICE]", "Take this finding for no fault")
        ->allow_extra_args();
    add_value(command, "--prometheus", prometheus_, "FILE", "Also write metrics for node_exporter");
    add_flag(command, "--strict", strict_, "Fail when a cause could not be checked");
    add_flag(command, "--json", json_, "Print JSON");
    page_.add_to(command);
  }

  ExitStatus execute() override {
    page_.check();
    check_outputs();
    read_expectation();
    return fleet_.is_given() ? examine_fleet() : examine_machine();
  }

 private:
  void check_outputs() const {
    const std::map<std::string, std::string> files{{"--baseline", baseline_},
                                                   {"--capture", capture_},
                                                   {"--html", page_.file()},
                                                   {"--prometheus", prometheus_}};
    for (const auto& [option, file] : files) {
      for (const auto& [later_option, other] : files) {
        if (option < later_option && !file.empty() && !other.empty() && is_same_file(file, other))
          throw InputError(fmt::format("{} and {} name the same file", later_option, option));
      }
    }
    if (!capture_.empty() && !fleet_.is_given() && !holds_nothing(capture_) && !is_bundle(capture_))
      refuse_to_overwrite(capture_, "--capture");
    if (!prometheus_.empty() && !holds_nothing(prometheus_) &&
        !is_own(prometheus_, Written::metrics))
      refuse_to_overwrite(prometheus_, "--prometheus");
  }

  void read_expectation() {
    if (!expected_.machine.empty()) expected_.machine = find_machine(expected_.machine);
    if (!baseline_.empty()) expected_.baseline = load_baseline(baseline_);
    expected_.accepted = split(join(accepted_, ","), ", ");
    std::ranges::for_each(expected_.accepted, check_acceptance);
  }

  template <typename Report>
  void write_metrics(const Report& report) const {
    if (prometheus_.empty()) return;
    const std::string text = prometheus_text(report, std::time(nullptr));
    try {
      if (fs::exists(prometheus_) && !fs::is_regular_file(prometheus_))
        return write_file(prometheus_, text);  // A pipe or a device cannot be replaced.
      replace_file(fs::weakly_canonical(prometheus_), text);
    } catch (const fs::filesystem_error& error) {
      throw InputError(fmt::format("cannot write {}: {}. Choose another file with --prometheus.",
                                   prometheus_, error.code().message()));
    }
  }

  ExitStatus examine_fleet() {
    Progress progress(stderr);
    const auto fleet = fleet_.open(progress);
    Examination examination{.nodes = fleet_.nodes_in(*fleet),
                            .timeout = timeout(),
                            .pairs = pairs_,
                            .drain = drain_,
                            .expected = expected_};
    if (!capture_.empty()) {
      start_record(capture_);
      examination.keep = std::bind_front(add_to_record, capture_);
    }
    const FleetReport report = examine(*fleet, examination);
    fmt::print("{}", json_ ? fleet_json(report) : describe(report));
    write_metrics(report);
    page_.write([&] { return fleet_page(report); });
    const ExitStatus status = exit_status(report, strict_);
    if (status != ExitStatus::ok || !pairs_) return status;
    if (std::ranges::count(report.pairs, PairOutcome::passed, &PairResult::outcome) > 0)
      return status;
    fmt::print(stderr, "No pair of nodes could be tested.\n");
    return ExitStatus::nothing_ran;
  }

  ExitStatus examine_machine() {
    Survey survey = from_.empty() ? survey_this_machine(timeout()) : read_bundle(from_);
    if (!capture_.empty()) {
      survey = redacted(survey);
      write_bundle(capture_, survey);
      fmt::print(stderr, "Saved {}. Look through it before you share it.\n", printable(capture_));
    }
    const Diagnosis diagnosis = diagnose(facts_of(survey), expected_);
    fmt::print("{}", json_ ? diagnosis_json(diagnosis) : describe(diagnosis));
    write_metrics(diagnosis);
    if (drain_) drain_or_resume(diagnosis);
    page_.write([&] { return diagnosis_page(diagnosis); });
    return exit_status(diagnosis, strict_);
  }

  void drain_or_resume(const Diagnosis& diagnosis) {
    const auto reason = lasting_reason_to_drain(diagnosis, time_to_recover, [&] {
      return diagnose(facts_of(survey_this_machine(timeout())), expected_);
    });
    if (!reason && !is_clean(diagnosis)) return;
    Progress progress(stderr);
    const auto this_machine = fleet_.open(progress);
    const std::string name = this_machine->names().at(0);
    if (reason) return this_machine->drain(name, *reason);
    this_machine->resume(name, std::bind_front(may_resume, diagnosis));
  }

  [[nodiscard]] std::chrono::seconds timeout() const { return std::chrono::seconds(timeout_); }

  FleetOptions fleet_;
  PageOption page_;
  std::string capture_;
  std::string from_;
  std::string baseline_;
  Strings accepted_;
  std::string prometheus_;
  Expectation expected_;
  int timeout_ = 20;
  bool pairs_ = false;
  bool drain_ = false;
  bool strict_ = false;
  bool json_ = false;
};

const SubcommandRegistration<DoctorCommand> doctor_command(
    "doctor", "Find what is wrong with this machine's GPUDirect stack",
    "doctor --capture node.tar.gz");

}  // namespace
}  // namespace gdrlab
