// libFuzzer's way in to each of gdrlab's parsers; GDRLAB_FUZZ names one. A parser may refuse its
// input with an InputError. Any other exception, crash or hang is a finding.

#include <fcntl.h>

#include "backends/hardware/inventory/inventory.h"
#include "backends/vm/agent/offload_request.h"
#include "backends/vm/machine/pci_layout.h"
#include "backends/vm/packages/host_apt.h"
#include "backends/vm/packages/package.h"
#include "backends/vm/packages/snapshot.h"
#include "backends/vm/qemu/processor.h"
#include "framework/base/errors.h"
#include "framework/datapath/probe/address.h"
#include "framework/diagnosis/bundle.h"
#include "framework/diagnosis/capture/machine_file.h"
#include "framework/diagnosis/fabric/subnet_text.h"
#include "framework/diagnosis/logs/ranking.h"
#include "framework/diagnosis/machine.h"
#include "framework/diagnosis/redact.h"
#include "framework/explore/plan.h"
#include "framework/explore/symptom.h"
#include "framework/fleet/host_list.h"
#include "framework/packages/candidate.h"
#include "framework/packages/dependencies.h"
#include "framework/packages/version.h"
#include "framework/report/html/diagnosis_page.h"
#include "framework/report/html/results_page.h"
#include "framework/report/results_reader.h"
#include "framework/runner/agenda.h"
#include "framework/scenario/flow.h"

namespace gdrlab {
namespace {

fs::path as_file(const std::string& input, const char* name = "input") {
  static const TempDir folder;
  write_file(folder / name, input);
  return folder / name;
}

void parse_log(const std::string& input) {
  static const auto signatures = explain::Signatures::built_in();
  static explain::Scanner scanner(signatures.all());
  std::ignore = scanner.take_sightings();  // Those of a log that was refused halfway.
  scanner.scan_file("log", open_file(as_file(input), O_RDONLY).get());
  rank(signatures, scanner.take_sightings());
}

/// A line "#TOPIC" starts that topic's rows.
void parse_survey(const std::string& input) {
  Survey survey;
  std::string topic;
  for (const auto& line : lines(input)) {
    if (line.starts_with("#")) {
      survey[topic = line.substr(1)];
    } else {
      survey[topic].rows += line + "\n";
    }
  }
  diagnosis_page(diagnose(facts_of(redacted(survey)),
                          {"dgx-h100", std::make_shared<Facts>(facts_of(survey))}));
}

void parse_machine(const std::string& input) {
  const MachineProfile profile = read_machine(as_file(input));
  std::ignore = profile.text();
  vm::lay_out(profile, 46, 1);
}

void parse_signatures(const std::string& input) {
  explain::Signatures signatures;
  signatures.add(as_file(input, "signatures.yaml"));
  explain::Scanner(signatures.all()).scan_text("log", input);
}

void parse_address(const std::string& input) {
  try {
    const probe::SocketAddress address(input, 1);
  } catch (const std::invalid_argument&) {  // The probe's way to refuse.
  }
}

void parse_status(const std::string& input) {
  const vm::Packages installed = vm::installed_in(input);
  vm::format_index(installed);
  Dependencies graph;
  for (const auto& package : installed) graph.add(package);
  std::ignore = graph.closure({"apt"});
}

void parse_frames(const std::string& input) {
  vm::FrameDecoder decoder;
  decoder.feed(input);
  while (const auto frame = decoder.next()) vm::OffloadRequest::unpack(frame->payload);
}

using Input = const std::string&;
const std::map<std::string, void (*)(Input)> parsers{
    {"address", parse_address},
    {"budget", [](Input input) { parse_budget(input); }},
    {"bundle", [](Input input) { read_bundle(as_file(input)); }},
    {"changes", [](Input input) { load_upload({as_file(input, "a.changes")}); }},
    {"cpuinfo", [](Input input) { vm::Processor::of_host(input, 2); }},
    {"flow", [](Input input) { load_flow(as_file(input), "a/b"); }},
    {"frames", parse_frames},
    {"hosts", [](Input input) { fold_hosts(expand_hosts(input)); }},
    {"index", parse_status},
    {"inventory", [](Input input) { hardware::Inventory::load(as_file(input)); }},
    {"log", parse_log},
    {"machine", parse_machine},
    {"plan", [](Input input) { explore::Plan::load(as_file(input)); }},
    {"results", [](Input input) { results_page({read_results(as_file(input))}); }},
    {"roles", [](Input input) { RoleTable::load(as_file(input), "debian"); }},
    {"signatures", parse_signatures},
    {"snapshot", [](Input input) { vm::snapshot_id(input); }},
    {"sources",
     [](Input input) {
       for (const auto* name : {"a.list", "a.sources"}) vm::ignores_expiry(as_file(input, name), 2);
     }},
    {"survey", parse_survey},
    {"symptom", [](Input input) { explore::symptom_in(input); }},
    {"topology", [](Input input) { ibsim_text(parse_subnet(input, "input")); }},
    {"version", [](Input input) {
       is_older(input.substr(0, input.size() / 2), input.substr(input.size() / 2));
     }}};

}  // namespace
}  // namespace gdrlab

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const char* const name = std::getenv("GDRLAB_FUZZ");
  static const auto parse = gdrlab::parsers.at(name != nullptr ? name : "log");
  try {
    parse({data, size});
  } catch (const gdrlab::InputError&) {
  }
  return 0;
}
