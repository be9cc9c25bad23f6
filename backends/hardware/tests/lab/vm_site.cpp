#include "backends/hardware/tests/lab/vm_site.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "backends/vm/tests/guest/lab.h"
#include "framework/base/digest.h"
#include "framework/base/parallel.h"
#include "framework/base/process.h"
#include "framework/tests/paths.h"

namespace gdrlab::hardware {
namespace {

const Strings names{"node", "peer"};

constexpr auto slurm_conf = R"(
ClusterName=lab
SlurmctldHost=peer(192.0.2.2)
SlurmUser=root
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd.pid
ProctrackType=proctrack/pgid
SlurmdParameters=config_overrides
PropagateResourceLimits=NONE
MessageTimeout=60
NodeName=node NodeAddr=192.0.2.1
NodeName=peer NodeAddr=192.0.2.2
PartitionName=all Nodes=ALL Default=YES
)";

constexpr auto configure = R"sh(
echo "$0" >/etc/hostname
printf '192.0.2.1 node\n192.0.2.2 peer\n' >>/etc/hosts
for user in lab typist; do
    useradd --create-home --password '*' $user
    install -D -m 644 /root/.ssh/authorized_keys /home/$user/.ssh/authorized_keys
done
printf 'lab ALL=(ALL) NOPASSWD: ALL\ntypist ALL=(ALL) ALL\n' >/etc/sudoers.d/lab
echo 'Banner /etc/issue.net' >/etc/ssh/sshd_config.d/banner.conf
echo 'printf Welcome' >/home/lab/.bashrc
usermod --shell /bin/bash lab
printf '[Unit]\nAfter=gdrlab-fabric.service\n[Service]
ExecStart=ip address add 10.0.2.15/24 dev eth1\nExecStart=ip link set eth1 up
Type=oneshot\nRemainAfterExit=yes\n[Install]\nWantedBy=multi-user.target\n' >/etc/systemd/system/management.service
systemctl enable management
if [ -d /sys/module/nvidia_peermem ]; then echo nvidia-peermem >/etc/modules-load.d/peermem.conf; fi)sh";

// A guest's repository has one version of each package, and a site's has the earlier ones too.
constexpr auto keep_the_release = R"(
cp --archive --link /var/lib/gdrlab/archive /srv/release
echo 'deb [trusted=yes] file:/srv/release ./' >/srv/release.list)";

int free_port() {
  const UniqueFd listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener.get(), any, size) != 0 || getsockname(listener.get(), any, &size) != 0)
    throw_errno("bind to", "loopback");
  return ntohs(address.sin_port);
}

const Scenario& the_site(VmSite::Kind kind) {
  static const Strings ssh{"openssh-server", "sudo", "dbus"};
  static const Strings slurm = concatenated(ssh, {"munge", "slurmd", "slurm-client"});
  static const Scenario with_slurm{
      .given = {steps::install(slurm), steps::fetch({"driver"}), steps::fetch({"ofed"})},
      .peer = steps::healthy_with(concatenated(slurm, {"slurmctld"}))};
  static const Scenario with_infiniband{
      .requirements = {Trait::infiniband},
      .given = {steps::install({"ofed"}), steps::install({"driver/previous"}), steps::reboot(),
                steps::load("nvidia-peermem"), steps::install(ssh), steps::run(keep_the_release),
                steps::fetch({"driver"})},
      .peer = steps::healthy_with(ssh)};
  return kind == VmSite::Kind::slurm ? with_slurm : with_infiniband;
}

}  // namespace

VmSite::VmSite(Kind kind) : kind_(kind), settings_(vm::lab_settings()) {
  settings_.ssh_ports = {free_port(), free_port()};
  backend_ = vm::make_backend(settings_, vm::lab().progress);
  backend_->prepare({});
  check_on_host("make a key",
                {{"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home_ / "key"}});
  write_file(home_ / "munge.key", random_bytes(128));
  active_.emplace(RunContext{*backend_, vm::lab().roles, vm::lab().progress}, the_site(kind),
                  home_ / "logs", record_);
  in_parallel(names.size(), names.size(),
              [this](std::size_t i) { install(names[i], active_->testbed().node(i)); });

  for (std::size_t i = 0; i < names.size(); ++i) {
    Node& guest = active_->testbed().node(i);
    append_file(home_ / "known_hosts",
                names[i] + " " + guest.get("/etc/ssh/ssh_host_ed25519_key.pub"));
    append_file(
        home_ / "ssh_config",
        fmt::format(
            "Host {0}\nHostName 127.0.0.1\nHostKeyAlias {0}\nPort {1}\nIdentityFile {2}/key\n"
            "UserKnownHostsFile {2}/known_hosts\nLogLevel ERROR\n",
            names[i], settings_.ssh_ports.at(i), home_.path().string()));
    keepers_.emplace_back(
        [this, i, &guest](const std::stop_token& stop) { keep(names[i], guest, stop); });
  }

  write_script(home_ / "hook",
               R"(cd "${0%/*}"; touch "$2.$1"; while [ -e "$2.$1" ]; do sleep 1; done)");
  for (const std::string tool : {"salloc", "srun", "scancel", "scontrol"}) {
    write_script(
        home_ / "bin" / tool,
        fmt::format(R"sh(exec ssh -F {} root@peer "$(bash -c 'echo "${{@@Q}}"' - {} "$@")")sh",
                    (home_ / "ssh_config").string(), tool));
  }
}

VmSite::~VmSite() = default;

/// Sets a guest up as a site's node. A restore brings the guest back to the resulting image.
void VmSite::install(const std::string& name, Node& guest) const {
  guest.put("/root/.ssh/authorized_keys", read_file(home_ / "key.pub"));
  if (kind_ == Kind::slurm) {
    guest.put("/etc/munge/munge.key", read_file(home_ / "munge.key"));
    guest.put("/etc/slurm/slurm.conf", slurm_conf);
    vm::sh(guest, "systemctl enable munge slurmd");
  } else {
    vm::sh(guest,
           "rm /etc/udev/rules.d/85-gdrlab-ipoib.rules /etc/apt/preferences.d/gdrlab\n"
           "if [ -e /srv/release.list ]; then cp /srv/release.list /etc/apt/sources.list.d; fi");
  }
  check(guest, {{"sh", "-ec", configure, name}, 10min});
  Provisioner& image = guest.provisioner();
  image.clone();
  image.assign();
  image.capture();
  image.reprovision();
}

// Waiting on a command is also what serves the guest's offloaded builds.
void VmSite::keep(const std::string& name, Node& guest, const std::stop_token& stop) const {
  const fs::path power = home_ / (name + ".power");
  const fs::path restore = home_ / (name + ".restore");
  while (!stop.stop_requested()) {
    try {
      guest.run({{"sleep", "3"}, 1h});
    } catch (const std::exception&) {  // QEMU ends when its guest reboots.
      guest.cut_power();
    }
    if (fs::exists(power)) {
      guest.cut_power();
      fs::remove(power);
    }
    if (fs::exists(restore)) {
      guest.provisioner().reprovision();
      fs::remove(restore);
    }
  }
}

CommandResult VmSite::gdrlab(const Strings& arguments, const std::string& more,
                             const std::string& user) const {
  write_file(home_ / "lab.yaml", fmt::format(R"(
distribution: debian
state: state
ssh: {{config: ssh_config, timeout_seconds: 60}}
defaults: {{host: "{}@${{node}}", machine: dgx-a100}}
nodes:
  - {{names: node, open: "*", hooks: {{power: [./hook, power, node], restore: [./hook, restore, node]}}}}
  - {{names: peer}}
{})",
                                             user, more));
  return run_on_host({.argv = concatenated(concatenated({gdrlab_program()}, arguments),
                                           {"--inventory", "lab.yaml"}),
                      .timeout = 3h,
                      .environment = {"PATH=" + (home_ / "bin").string() + ":/usr/bin:/bin"},
                      .on_output = [](std::string_view text) { std::cout << text << std::flush; }},
                     home_.path());
}

std::string VmSite::as_root(const std::string& node, const std::string& script) const {
  return trim(check_on_host("run a script on " + node,
                            {{"ssh", "-F", home_ / "ssh_config", "root@" + node, script}, 1h}));
}

}  // namespace gdrlab::hardware
