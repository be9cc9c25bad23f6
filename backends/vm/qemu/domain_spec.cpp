#include "backends/vm/qemu/domain_spec.h"

#include <fmt/core.h>
#include <unistd.h>

#include <pugixml.hpp>
#include <sstream>

#include "backends/vm/agent/protocol.h"

namespace gdrlab::vm {
namespace {

using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

pugi::xml_node add(pugi::xml_node parent, const char* name, Attributes attributes = {}) {
  auto element = parent.append_child(name);
  for (const auto& [key, value] : attributes) element.append_attribute(key) = value.c_str();
  return element;
}

void add_processor(pugi::xml_node domain, const Processor& processor) {
  add(domain, "memory", {{"unit", "MiB"}}).text() = processor.memory() >> 20;
  add(domain, "vcpu").text() = processor.cores;
  if (processor.accelerator == Accelerator::kvm) {
    add(add(domain, "cpu", {{"mode", "host-passthrough"}, {"check", "none"}}), "maxphysaddr",
        {{"mode", "passthrough"}});
    return;
  }
  // Under TCG, plain integer code is faster than a newer model's vector and CRC instructions.
  auto cpu = add(domain, "cpu", {{"mode", "custom"}, {"check", "none"}});
  add(cpu, "model").text() = "qemu64";
  add(cpu, "feature", {{"policy", "disable"}, {"name", "svm"}});
}

void add_system(pugi::xml_node domain, const DomainSpec& spec) {
  auto features = add(domain, "features");
  add(features, "acpi");
  if (spec.uefi) add(features, "smm", {{"state", "on"}});

  // Each boot gets a new QEMU. TCG would carry the last boot's translated code through a reset,
  // and drop it piece by piece as the memory is overwritten, which makes a boot three times slower.
  add(domain, "on_reboot").text() = "destroy";

  auto os = add(domain, "os");
  add(os, "type", {{"arch", "x86_64"}, {"machine", spec.uefi ? "q35" : "pc"}}).text() = "hvm";
  if (const auto& uefi = spec.uefi) {
    add(os, "loader", {{"type", "pflash"}, {"readonly", "yes"}, {"secure", "yes"}}).text() =
        uefi->code.c_str();
    add(os, "nvram").text() = uefi->variables.c_str();
  }
  if (const auto& boot = spec.direct_boot) {
    add(os, "kernel").text() = boot->kernel.c_str();
    if (!boot->initramfs.empty()) add(os, "initrd").text() = boot->initramfs.c_str();
    add(os, "cmdline").text() = boot->command_line.c_str();
  }
}

pugi::xml_node add_disk(pugi::xml_node devices, const std::string& file, const char* format,
                        const char* name) {
  auto disk = add(devices, "disk", {{"type", "file"}, {"device", "disk"}});
  add(disk, "driver",
      {{"name", "qemu"}, {"type", format}, {"cache", "unsafe"}, {"discard", "unmap"}});
  add(disk, "source", {{"file", file}});
  add(disk, "target", {{"dev", name}, {"bus", "virtio"}});
  return disk;
}

void add_devices(pugi::xml_node devices, const DomainSpec& spec) {
  add(devices, "controller", {{"type", "usb"}, {"model", "none"}});
  // Pages that the guest frees become zeros, which a saved state leaves out.
  add(devices, "memballoon", {{"model", "virtio"}, {"freePageReporting", "on"}});
  add(add(devices, "rng", {{"model", "virtio"}}), "backend", {{"model", "builtin"}});
  if (!spec.on_daemon) {
    add(add(devices, "serial", {{"type", "file"}}), "source",
        {{"path", spec.console}, {"append", "on"}});
  }

  if (!spec.disk.empty()) {
    const auto disk = add_disk(devices, spec.disk, "qcow2", "vda");
    // OVMF shows GRUB only the disks that are in the boot order.
    if (spec.uefi) add(disk, "boot", {{"order", "2"}});
  }
  if (!spec.inbox.empty()) {
    auto inbox = add_disk(devices, spec.inbox, "raw", "vdb");
    add(inbox, "readonly");
    add(inbox, "serial").text() = "gdrlab-inbox";
  }
  if (spec.uefi) {
    auto partition = add(devices, "disk", {{"type", "dir"}, {"device", "disk"}});
    add(partition, "driver", {{"name", "qemu"}, {"type", "fat"}});
    add(partition, "source", {{"dir", spec.uefi->boot_folder}});
    add(partition, "target", {{"dev", "vdc"}, {"bus", "virtio"}});
    add(partition, "readonly");
    add(partition, "boot", {{"order", "1"}});
  }
  if (!spec.on_daemon && !spec.agent_socket.empty()) {
    auto channel = add(devices, "channel", {{"type", "unix"}});
    add(channel, "source", {{"mode", "bind"}, {"path", spec.agent_socket}});
    add(channel, "target", {{"type", "virtio"}, {"name", port_name}});
  }
}

/// libvirt 9 has no XML for a Unix datagram link, an emulated NVMe disk, or a state restored under
/// another name.
void add_qemu_arguments(pugi::xml_node command_line, const DomainSpec& spec) {
  const auto option = [&](const char* name, const std::string& value) {
    add(command_line, "qemu:arg", {{"value", name}});
    add(command_line, "qemu:arg", {{"value", value}});
  };
  // libvirt's own setting refuses more address bits than the host has, even for an emulated guest.
  if (spec.processor.accelerator == Accelerator::tcg)
    option("-global", fmt::format("x86_64-cpu.phys-bits={}", spec.processor.address_bits));
  if (spec.on_daemon) {  // A daemon would own the socket, and rotate the console's file.
    option("-chardev", "file,id=console,append=on,path=" + qemu_escape(spec.console));
    option("-device", "isa-serial,chardev=console");
    if (!spec.agent_socket.empty()) {
      option("-chardev",
             "socket,id=agent,server=on,wait=off,path=" + qemu_escape(spec.agent_socket));
      option("-device",
             "virtio-serial-pci,addr=0x13");  // QEMU makes libvirt's devices after these.
      option("-device", fmt::format("virtserialport,chardev=agent,name={}", port_name));
    }
  }
  if (spec.cable) {
    option(
        "-netdev",
        fmt::format("dgram,id=fabric,local.type=unix,local.path={},remote.type=unix,remote.path={}",
                    qemu_escape(spec.cable->near), qemu_escape(spec.cable->far)));
    // QEMU would ask a restored guest to announce its address. Linux 6.12 deadlocks if the link
    // goes down meanwhile, as it does when the guest is given its own address.
    option("-device",
           "virtio-net-pci,netdev=fabric,addr=0x10,romfile=,speed=10000,duplex=full,"
           "guest_announce=off");
  }
  if (!spec.nvme.empty()) {
    option("-drive", "if=none,id=scratch,format=raw,cache=unsafe,file=" + qemu_escape(spec.nvme));
    option("-device", "nvme,drive=scratch,serial=gdrlab-scratch,addr=0x11");
  }
  if (spec.ssh_port != 0) {
    option("-netdev", fmt::format("user,id=ssh,restrict=on,ipv6=off,hostfwd=tcp:127.0.0.1:{}-:22",
                                  spec.ssh_port));
    option("-device", "virtio-net-pci,netdev=ssh,addr=0x12,romfile=");
  }
  if (spec.awaits_memory) option("-incoming", "defer");
}

}  // namespace

std::string domain_xml(const std::string& name, const DomainSpec& spec) {
  pugi::xml_document document;
  auto domain = add(document, "domain",
                    {{"type", spec.processor.accelerator == Accelerator::kvm ? "kvm" : "qemu"},
                     {"xmlns:qemu", "http://libvirt.org/schemas/domain/qemu/1.0"}});
  add(domain, "name").text() = name.c_str();
  add_processor(domain, spec.processor);
  add_system(domain, spec);
  add_devices(add(domain, "devices"), spec);
  add_qemu_arguments(add(domain, "qemu:commandline"), spec);
  if (spec.on_daemon) {  // QEMU runs as the caller, whose files keep their owner.
    add(add(domain, "seclabel", {{"type", "static"}, {"model", "dac"}, {"relabel", "no"}}), "label")
        .text() = fmt::format("+{}:+{}", geteuid(), getegid()).c_str();
  }

  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

std::string qemu_escape(const std::string& value) {
  std::string escaped;
  for (const char letter : value) escaped.append(letter == ',' ? 2 : 1, letter);
  return escaped;
}

}  // namespace gdrlab::vm
