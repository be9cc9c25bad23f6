#include "backends/hardware/hardware_backend.h"
#include "backends/vm/vm_backend.h"
#include "framework/cli/cli.h"

int main(int argc, char** argv) {
  return gdrlab::run_cli({argv + 1, argv + argc}, {{"hardware", gdrlab::hardware::make_backend},
                                                   {"vm", gdrlab::vm::make_backend}});
}
