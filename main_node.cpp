// gdrlab without the VM backend, for machines that have no libvirt.

#include "backends/hardware/hardware_backend.h"
#include "framework/cli/cli.h"

int main(int argc, char** argv) {
  return gdrlab::run_cli({argv + 1, argv + argc}, {{"hardware", gdrlab::hardware::make_backend}});
}
