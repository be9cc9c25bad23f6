#include "backends/vm/image/secure_boot.h"

#include <fmt/core.h>

#include <cstring>

#include "backends/vm/image/silicon.h"
#include "framework/base/digest.h"
#include "framework/base/errors.h"
#include "framework/base/process.h"

namespace gdrlab::vm {
namespace {

using namespace std::string_literals;

constexpr auto code = "/usr/share/OVMF/OVMF_CODE_4M.secboot.fd";
constexpr auto variables = "/usr/share/OVMF/OVMF_VARS_4M.ms.fd";
constexpr auto blank_variables = "/usr/share/OVMF/OVMF_VARS_4M.fd";

// The layouts are those of the UEFI specification, and of EDK II's authenticated variable store.
struct Guid {
  std::uint32_t first;
  std::uint16_t second;
  std::uint16_t third;
  std::array<std::uint8_t, 8> rest;
};

constexpr Guid shim{0x605dab50, 0xe046, 0x4300, {0xab, 0xb6, 0x3d, 0xd8, 0x10, 0xdd, 0x8b, 0x23}};
constexpr Guid x509{0xa5c059a1, 0x94e4, 0x4aa7, {0x87, 0xb5, 0xab, 0x15, 0x5c, 0x2b, 0xf0, 0x72}};

struct SignatureList {
  Guid type;
  std::uint32_t size;
  std::uint32_t header_size;
  std::uint32_t signature_size;
  Guid owner;
};

struct Variable {
  std::uint16_t magic = 0x55aa;
  std::uint16_t state = 0x3f;    // Added, and not deleted.
  std::uint32_t attributes = 3;  // Non-volatile, and hidden from the operating system.
  std::array<std::uint32_t, 7> authentication{};
  std::uint32_t name_size = 0;
  std::uint32_t data_size = 0;
  Guid vendor{};
};

constexpr std::size_t first_variable = 0x64;  // After the volume's header and the store's.

template <typename T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

std::uint32_t size_of(const std::string& bytes) { return static_cast<std::uint32_t>(bytes.size()); }

std::size_t end_of_variables(const std::string& store) {
  for (std::size_t at = first_variable; at + sizeof(Variable) <= store.size();) {
    Variable variable;
    std::memcpy(&variable, &store[at], sizeof(variable));
    if (variable.magic != Variable{}.magic) return at;
    at = (at + sizeof(variable) + variable.name_size + variable.data_size + 3) & ~std::size_t{3};
  }
  return store.size();
}

std::string read_ovmf(const fs::path& file) {
  if (!fs::exists(file))
    throw TestbedError("this host lacks UEFI firmware. As root, run: apt-get install ovmf");
  return read_file(file);
}

Uefi firmware_with(const std::string& store, bool has_shim, Cache& cache, Archive& archive) {
  const std::string firmware = read_ovmf(code);
  const Packages loaders = archive.look_up(
      {concatenated({"grub-efi-amd64-signed"}, has_shim ? Strings{"shim-signed"} : Strings{})});

  const auto make = [&](const fs::path& entry) {
    const TempDir files(cache.scratch());
    for (const auto& deb : archive.fetch(loaders))
      check_on_host("unpack the signed boot loader",
                    {{"dpkg-deb", "--extract", deb, files.path()}});
    write_file(entry / "code.fd", firmware);
    write_file(entry / "variables.fd", store);
    const std::string grub = read_file(files / "usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed");
    write_file(entry / "boot/EFI/BOOT/grubx64.efi", grub);
    write_file(entry / "boot/EFI/BOOT/BOOTX64.EFI",
               has_shim ? read_file(files / "usr/lib/shim/shimx64.efi.signed") : grub);
    // A signed GRUB looks in its distribution's folder.
    for (const auto* distribution : {"debian", "ubuntu"}) {
      write_file(entry / "boot/EFI" / distribution / "grub.cfg",
                 fmt::format("search --file --set=root {}\nset "
                             "prefix=($root)/boot/grub\nconfigfile $prefix/grub.cfg\n",
                             Silicon::guest_file));
    }
  };
  const std::string key =
      Digest().field(firmware).field(store).field(fingerprint(loaders)).finish();
  const fs::path folder = cache.obtain("fixtures", key, "UEFI firmware", make);
  return {folder / "code.fd", folder / "variables.fd", folder / "boot"};
}

}  // namespace

std::string with_owner_keys(std::string store, const Strings& certificates) {
  std::string lists;
  for (const auto& each : certificates) {
    constexpr std::uint32_t list_header = sizeof(SignatureList);
    constexpr std::uint32_t owner = sizeof(Guid);
    lists +=
        bytes_of(SignatureList{x509, list_header + size_of(each), 0, owner + size_of(each), shim}) +
        each;
  }
  const std::string name = "M\0o\0k\0L\0i\0s\0t\0\0\0"s;
  const std::string added =
      bytes_of(Variable{.name_size = size_of(name), .data_size = size_of(lists), .vendor = shim}) +
      name + lists;

  const std::size_t end = end_of_variables(store);
  if (store.substr(end, added.size()) != std::string(added.size(), '\xff')) {
    throw TestbedError("OVMF's variable store has no room for the owner's keys");
  }
  return store.replace(end, added.size(), added);
}

Uefi secure_boot_firmware(Cache& cache, Archive& archive,
                          const std::vector<fs::path>& certificates) {
  Strings enrolled;
  for (const auto& file : certificates) enrolled.push_back(read_file(file));
  return firmware_with(with_owner_keys(read_ovmf(variables), enrolled), true, cache, archive);
}

Uefi plain_firmware(Cache& cache, Archive& archive) {
  return firmware_with(read_ovmf(blank_variables), false, cache, archive);
}

}  // namespace gdrlab::vm
