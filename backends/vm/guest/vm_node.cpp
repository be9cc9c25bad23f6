#include "backends/vm/guest/vm_node.h"

#include <fmt/core.h>

#include <algorithm>

#include "backends/vm/agent/io.h"
#include "backends/vm/guest/unpack.h"
#include "framework/base/archive_writer.h"
#include "framework/base/digest.h"
#include "framework/base/errors.h"
#include "framework/base/resources.h"
#include "framework/datapath/rail_choice.h"
#include "framework/node/operations.h"

namespace gdrlab::vm {
namespace {

constexpr auto guest_archive = "/var/lib/gdrlab/archive";
constexpr auto guest_inbox = "/dev/disk/by-id/virtio-gdrlab-inbox";
constexpr auto fabric_script = "/usr/lib/gdrlab/fabric";
constexpr auto dpkg_status = "/var/lib/dpkg/status";
constexpr std::uintmax_t inbox_size = std::uintmax_t{16} << 30;  // Sparse.
constexpr std::uintmax_t nvme_size = 1 << 30;

/// Compiling under TCG takes about this many times as long as it does natively.
constexpr int emulation_slowdown = 18;

/// A guest's apt sees one version of each package: the one that the host offered last.
Packages latest_of_each(const Packages& offered) {
  std::map<std::string, Package> by_name;
  for (const auto& package : offered) by_name.insert_or_assign(package.name(), package);
  Packages latest;
  for (const auto& [name, package] : by_name) latest.push_back(package);
  return latest;
}

/// Whether a fresh package has a version that is already listed. apt then needs --reinstall.
bool replaces_same_version(const Packages& fresh, const Packages& listed) {
  return std::ranges::find_first_of(fresh, listed, [](const Package& one, const Package& other) {
           return one.name() == other.name() && one.field("Version") == other.field("Version");
         }) != fresh.end();
}

}  // namespace

Cable loose_cable(Hypervisor& hypervisor) {
  const fs::path sockets = hypervisor.socket_folder();
  return {sockets / hypervisor.fresh_name(), sockets / "nowhere"};
}

VmNode::VmNode(const Host& host, GuestSlot slot, const fs::path& disk)
    : host_(host), slot_(std::move(slot)), home_(host.cache.scratch()), origin_{disk} {
  create_overlay(home_ / "disk.qcow2", disk);
  boot();
}

VmNode::VmNode(const Host& host, GuestSlot slot, const State& state)
    : host_(host),
      slot_(std::move(slot)),
      home_(host.cache.scratch()),
      offered_(parse_index(read_file(state.offered_packages()))),
      origin_{state.disk(), offered_} {
  create_overlay(home_ / "disk.qcow2", state.disk());
  write_file(slot_.log_folder / "console.log", read_file(state.console()));
  try {
    start(state.memory());
    agent_->attach();
    agent_->refresh();
  } catch (const std::runtime_error& error) {
    if (!domain_) throw;
    throw UnloadableState(error.what());
  }
  take_identity();
}

void VmNode::start(const std::optional<fs::path>& memory) {
  Hypervisor& hypervisor = host_.hypervisor;
  spec_ = {.processor = host_.processor,
           .disk = home_ / "disk.qcow2",
           .inbox = home_ / "inbox.raw",
           .console = slot_.log_folder / "console.log",
           .agent_socket = hypervisor.socket_folder() / hypervisor.fresh_name(),
           .cable = slot_.cable,
           .direct_boot = provisioner_.boot(),
           .awaits_memory = memory.has_value(),
           .ssh_port = memory ? 0 : slot_.ssh_port};
  if (slot_.has_nvme && !memory) {
    spec_.nvme = home_ / "nvme.raw";
    append_file(spec_.nvme, "");
    fs::resize_file(spec_.nvme, nvme_size);
  }
  if ((spec_.uefi = slot_.uefi)) {
    spec_.uefi->variables = home_ / "variables.fd";
    write_file(spec_.uefi->variables, read_file(slot_.uefi->variables));
  }
  write_file(spec_.inbox, "");
  fs::resize_file(spec_.inbox, inbox_size);
  Console console(spec_.console);

  domain_.emplace(hypervisor, spec_);
  if (memory) domain_->load_memory([&](const UniqueFd& to) { unpack_zstd(*memory, to); });
  AgentLink link(
      unix_socket(spec_.agent_socket, connect), std::move(console),
      [this] { return domain_->last_words(); }, [this] { domain_->check_disks(); });
  agent_.emplace(
      std::move(link), [this](const OffloadRequest& call) -> std::optional<CommandResult> {
        if (call.tool == host_tool && host_tool_) return host_tool_(call.arguments);
        return host_.offloader != nullptr ? host_.offloader->offload(call, *this) : std::nullopt;
      });
  domain_->resume();
}

void VmNode::boot() {
  const std::string previous_boot = agent_ ? agent_->boot_id() : "";
  agent_.reset();
  domain_.reset();
  start(std::nullopt);
  agent_->await_boot(previous_boot);

  // A failed unit is for the scenario to judge. A boot that never ends is not.
  const CommandResult startup = run({.argv = {"/usr/lib/gdrlab/await-boot"}, .timeout = 15min});
  if (!startup.ok()) {
    throw NodeDown("the node did not finish booting:\n" + indent(startup.out + startup.err, "  "),
                   console());
  }
  check_fixture(*this, "find the emulated silicon",
                {{"ls", "-d", "/sys/module/gdrlab_pci", "/sys/module/gdrlab_gpu"}});
}

void VmNode::take_identity() {
  check_fixture(
      *this, "give the guest its identity",
      {{fabric_script, "identity", std::to_string(slot_.number), to_hex(random_bytes(16))}});
}

std::string VmNode::fabric_address() const {
  if (slot_.has_connectx) return fmt::format("198.18.0.{}", slot_.number);  // The first rail's.
  if (host_.image_has_real_ofed || has_real_ofed(offered_))
    throw NoFabric(
        "the vendor's OFED has no soft-RoCE, so no transfer was made. It needs --nic connectx.");
  return fmt::format("192.0.2.{}", slot_.number);
}

std::vector<Rail> VmNode::rails() {
  if (!slot_.has_connectx) return {};
  return rails_in(facts_of(survey_remote_node(*this, 5min, {"pci", "nvlink_bridges", "rdma"})),
                  rdma_addresses(*this));
}

void VmNode::set_cable(bool plugged, std::optional<unsigned> adapter) {
  if (!slot_.has_connectx) return domain_->set_cable(plugged);
  check_fixture(
      *this, "reach the cable",
      {{fabric_script, plugged ? "plug" : "unplug", adapter ? std::to_string(*adapter) : "all"}});
}

void VmNode::stop_switch_manager() {
  check_fixture(*this, "change the switch", {{fabric_script, "unmanage"}});
}

CommandResult VmNode::run(const Command& command) {
  if (host_.processor.accelerator == Accelerator::kvm || host_.offloader != nullptr)
    return agent_->run(command);
  Command patient = command;
  patient.timeout *= emulation_slowdown;
  return agent_->run(patient);
}

void VmNode::put(const std::string& path, std::string_view contents) {
  put_by_command(*this, path, contents);
}

std::string VmNode::get(const std::string& path) { return get_by_command(*this, path); }

AptArguments VmNode::supply(const PackageRequest& request) {
  Delivery delivery = host_.supplier.order(request, get(dpkg_status), slot_.origin);
  const Packages listed = latest_of_each(offered_);
  std::erase_if(delivery.packages, [&](const Package& package) {
    return std::ranges::count(listed, package.record(), &Package::record) != 0;
  });
  if (!delivery.packages.empty()) hand_over(delivery);

  return {delivery.request.names, replaces_same_version(delivery.packages, listed)};
}

void VmNode::hand_over(const Delivery& delivery) {
  const Packages& packages = delivery.packages;
  const auto files = host_.archive.fetch(packages, delivery.request.origin);
  offered_.insert(offered_.end(), packages.begin(), packages.end());

  ArchiveWriter tar(spec_.inbox, ArchiveWriter::Format::tar);
  for (std::size_t i = 0; i < packages.size(); ++i) tar.add_file(packages[i].file_name(), files[i]);
  tar.add_text("Packages", format_index(latest_of_each(offered_)));
  tar.finish();
  unpack_inbox(guest_archive);
  check_fixture(*this, "index the guest's packages", {{"/usr/lib/gdrlab/index-archive"}});

  for (const auto& package : packages) {
    const auto kernel = kernel_in(package);
    if (!kernel) continue;
    check_fixture(
        *this, "add the emulated silicon for " + *kernel,
        {.argv = {"sh", "-c", R"(cat >>"$0")", Silicon::guest_file},
         .input = host_.silicon.archive_for(*kernel, slot_.has_connectx, delivery.request)});
  }
}

int VmNode::shell(HostTool tool) {
  host_tool_ = std::move(tool);
  const int status = agent_->shell();
  host_tool_ = nullptr;
  return status;
}

void VmNode::copy_in(const std::vector<fs::path>& files, const std::string& folder) {
  ArchiveWriter tar(spec_.inbox, ArchiveWriter::Format::tar);
  for (std::size_t i = 0; i < files.size(); ++i) tar.add_file(std::to_string(i), files[i]);
  tar.finish();
  unpack_inbox(folder);
}

void VmNode::reboot() {
  agent_->reset();
  boot();
}

void VmNode::cut_power() { boot(); }

std::string VmNode::console() { return read_file(spec_.console); }

void VmNode::save(const State& state) && {
  write_file(state.dpkg_status(), get(dpkg_status));
  write_file(state.offered_packages(), format_index(offered_));
  write_file(state.identity(), to_hex(random_bytes(16)));
  check_fixture(*this, "shrink the guest", {.argv = {"/usr/lib/gdrlab/shrink"}, .timeout = 10min});

  const fs::path memory = home_ / "memory";
  domain_->save_memory(memory);
  domain_.reset();
  state.store_memory(memory);
  fs::rename(spec_.disk, state.disk());
  write_file(state.console(), console());
}

Packages VmNode::offered() const {
  Packages all = lost_;
  all.insert(all.end(), offered_.begin(), offered_.end());
  return all;
}

DiskImage VmNode::copy_disk(const fs::path& copy) {
  with_disk([&](GuestDisk& /*frozen*/) { fs::copy_file(spec_.disk, copy); });
  return {copy, offered_};
}

void VmNode::start_from(const DiskImage& image) {
  agent_->reset();
  domain_.reset();
  fs::remove(spec_.disk);
  create_overlay(spec_.disk, image.disk);
  lost_ = offered();
  offered_ = image.offered;
  origin_ = image;
  boot();
  take_identity();
}

std::string VmNode::ask(const Strings& argv, const DiskImage* image) {
  const Command command{.argv = argv, .timeout = 30min, .output_limit = 512 << 20};
  if (image == nullptr) return check(*this, command);
  const GuestSlot alone{.log_folder = slot_.log_folder / "image",
                        .cable = loose_cable(host_.hypervisor),
                        .origin = slot_.origin,
                        .uefi = slot_.uefi,
                        .has_connectx = slot_.has_connectx};
  fs::create_directories(alone.log_folder);
  VmNode other(host_, alone, image->disk);
  return check(other, command);
}

void VmNode::with_disk(const std::function<void(GuestDisk&)>& read) {
  agent_->freeze();
  {
    GuestDisk disk(spec_.disk);
    read(disk);
  }
  agent_->thaw();
}

void VmNode::apply(const Outcome& outcome) {
  if (const std::string deletions = outcome.deletions(); !deletions.empty()) {
    check_fixture(*this, "delete what an offloaded command deleted",
                  {.argv = {"xargs", "--null", "rm", "-rf", "--"}, .input = deletions});
  }
  for (const auto& [archive, fills, size] : outcome.parcels()) {
    unpack_zstd(archive, open_file(spec_.inbox, O_WRONLY));
    fills.empty() ? unpack_inbox("/") : fill_from_inbox(fills, size);
  }
}

bool VmNode::has_only_the_archives_packages() const {
  return slot_.origin == Origin::archive && !host_.image_is_users;
}

void VmNode::note(const std::string& line) {
  append_file(slot_.log_folder / "offload.log", line + "\n");
}

// Bulk data comes on the inbox disk, which is many times faster than the control channel. The guest
// reads no stale data, since it drops its cache of a disk when the disk is closed.
void VmNode::unpack_inbox(const std::string& folder) {
  check_fixture(*this, "copy files into the guest",
                {.argv = {"tar", "--extract", "--touch", "--numeric-owner", "--blocking-factor=512",
                          "--file", guest_inbox, "--directory=" + folder},
                 .timeout = 10min});
}

void VmNode::fill_from_inbox(const std::string& path, std::uintmax_t size) {
  check_fixture(*this, "copy a file into the guest",
                {.argv = {"sh", "-ec", read_script("backends/vm/guest/fill-from-inbox.sh"),
                          guest_inbox, path, std::to_string(size)},
                 .timeout = 10min});
}

}  // namespace gdrlab::vm
