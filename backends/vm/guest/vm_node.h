#pragma once

#include "backends/vm/guest/agent_client.h"
#include "backends/vm/guest/disk_provisioner.h"
#include "backends/vm/guest/state.h"
#include "backends/vm/image/silicon.h"
#include "backends/vm/offload/offloader.h"
#include "backends/vm/packages/supplier.h"
#include "backends/vm/qemu/domain.h"
#include "framework/packages/apt/apt.h"

namespace gdrlab::vm {

/// What all of a run's guests use.
struct Host {
  Cache& cache;
  Progress& progress;
  Hypervisor& hypervisor;
  Archive& archive;
  Supplier& supplier;
  const Silicon& silicon;
  Offloader* offloader;  ///< Null if every command is to run in the guest.
  Processor processor;
  bool image_has_real_ofed = false;
  bool image_is_users = false;
  std::array<int, 2> ssh_ports{};
};

/// A guest's place in its testbed.
struct GuestSlot {
  unsigned number = 9;  ///< The last octet of its addresses. 9 is reserved for saved states.
  fs::path log_folder;
  Cable cable;
  Origin origin = Origin::archive;
  std::optional<Uefi> uefi;
  bool has_nvme = false;  ///< Added at the next boot: QEMU cannot save or restore an NVMe disk.
  int ssh_port = 0;       ///< Also from the next boot: a saved state has no NIC for ssh.
  bool has_connectx = false;
};

/// A cable whose far end is plugged into nothing.
Cable loose_cable(Hypervisor& hypervisor);

/// A running guest. Its disk is a throw-away overlay.
class VmNode : public Node, private OffloadGuest, private ProvisionedGuest {
 public:
  /// Boots from a disk, through its boot loader.
  VmNode(const Host& host, GuestSlot slot, const fs::path& disk);

  /// Resumes a saved state, with a new clock, entropy and identity. Throws UnloadableState if QEMU
  /// starts but the guest does not resume.
  VmNode(const Host& host, GuestSlot slot, const State& state);

  [[nodiscard]] std::string fabric_address() const override;
  CommandResult run(const Command& command) override;
  void put(const std::string& path, std::string_view contents) override;
  std::string get(const std::string& path) override;
  std::vector<Rail> rails() override;
  void set_cable(bool plugged, std::optional<unsigned> adapter) override;
  void stop_switch_manager() override;
  Provisioner& provisioner() override { return provisioner_; }
  void reboot() override;
  void cut_power() override;
  std::string console() override;
  [[nodiscard]] Seconds build_time() const override { return build_time_; }

  [[nodiscard]] const PackageManager& package_manager() const { return apt_; }

  /// Answers a call of `gdrlab` in the guest, given its arguments.
  using HostTool = std::function<CommandResult(const Strings&)>;

  /// A root shell on this process's terminal. Returns its status.
  int shell(HostTool tool);

  /// Copies these files into a folder of the guest, which must exist. Their names become numbers.
  void copy_in(const std::vector<fs::path>& files, const std::string& folder);

  /// Every package offered to the guest, including those from before it was reprovisioned.
  [[nodiscard]] Packages offered() const;

  /// Ends the guest and moves its disk into the state. The disk keeps its backing file's path.
  void save(const State& state) &&;

 private:
  void with_disk(const std::function<void(GuestDisk&)>& read) override;
  void apply(const Outcome& outcome) override;
  void count_build(Seconds time) override { build_time_ += time; }
  void note(const std::string& line) override;
  [[nodiscard]] bool has_only_the_archives_packages() const override;

  [[nodiscard]] DiskImage origin() const override { return origin_; }
  DiskImage copy_disk(const fs::path& copy) override;
  void start_from(const DiskImage& image) override;
  std::string ask(const Strings& argv, const DiskImage* image) override;

  void start(const std::optional<fs::path>& memory);
  void boot();
  void take_identity();
  AptArguments supply(const PackageRequest& request);
  void hand_over(const Delivery& delivery);
  void unpack_inbox(const std::string& folder);
  void fill_from_inbox(const std::string& path, std::uintmax_t size);

  Host host_;
  GuestSlot slot_;
  TempDir home_;
  DomainSpec spec_;
  Packages offered_;  ///< The most recent last.
  Packages lost_;
  DiskImage origin_;
  Seconds build_time_{};
  HostTool host_tool_;  ///< Set while a shell is open.
  Apt apt_{std::bind_front(&VmNode::supply, this)};
  DiskProvisioner provisioner_{*this, home_.path()};
  std::optional<Domain> domain_;
  std::optional<AgentClient> agent_;
};

}  // namespace gdrlab::vm
