pkg_check_modules(vm_libraries REQUIRED IMPORTED_TARGET
                  com_err ext2fs libarchive libnbd libvirt libvirt-qemu)

gdrlab_layer(pci FOLDERS machine USES gdrlab-machine)
gdrlab_layer(archive FOLDERS packages USES gdrlab-apt)
gdrlab_layer(qemu FOLDERS qemu USES gdrlab-diagnosis PkgConfig::vm_libraries pugixml::pugixml)
gdrlab_layer(offload FOLDERS offload USES gdrlab-qemu gdrlab-archive)
gdrlab_layer(image FOLDERS image USES gdrlab-offload gdrlab-archive gdrlab-pci)
gdrlab_layer(guest FOLDERS guest USES gdrlab-image gdrlab-logs gdrlab-datapath)
gdrlab_layer(vm REGISTERS FOLDERS . USES gdrlab-guest gdrlab-cli)

add_executable(gdrlab-agent agent/agent.cpp agent/job.cpp)
add_executable(gdrlab-shim agent/shim.cpp)
foreach(program gdrlab-agent gdrlab-shim)
  target_link_options(${program} PRIVATE -static)
  gdrlab_node_helper(${program})
endforeach()

add_library(guest-uname MODULE offload/guest_uname.cpp)
gdrlab_node_helper(guest-uname)
configure_file(offload/caching-compiler ${PROJECT_BINARY_DIR}/libexec/gdrlab/caching-compiler
               COPYONLY)

if(BUILD_TESTING)
  add_executable(testbed-bench EXCLUDE_FROM_ALL tests/bench/testbed_bench.cpp)
  target_link_libraries(testbed-bench PRIVATE gdrlab-vm)
  add_dependencies(testbed-bench node-helpers)

  add_executable(adapter-bench EXCLUDE_FROM_ALL tests/bench/adapter_bench.cpp tests/guest/lab.cpp)
  gdrlab_test_program(adapter-bench gdrlab-vm)

  file(GLOB sources CONFIGURE_DEPENDS tests/*.cpp)
  add_executable(vm-tests ${sources})
  gdrlab_test_program(vm-tests gdrlab-vm)
  gtest_discover_tests(vm-tests PROPERTIES LABELS unit)

  # CTest runs the guest tests as one, so that they share a process and its package index.
  file(GLOB sources CONFIGURE_DEPENDS tests/guest/*.cpp)
  add_executable(vm-guest-tests ${sources})
  gdrlab_test_program(vm-guest-tests gdrlab-vm gdrlab-suites)
  add_test(NAME vm-guest-tests COMMAND vm-guest-tests --gtest_filter=-Planted.*:Runaway.*)
  add_test(NAME planted-bugs COMMAND vm-guest-tests --gtest_filter=Planted.*)
  add_test(NAME runaway-guests COMMAND vm-guest-tests --gtest_filter=Runaway.*)
  set_tests_properties(runaway-guests PROPERTIES LABELS runaway RUN_SERIAL TRUE TIMEOUT 7200)
  set_tests_properties(vm-guest-tests PROPERTIES LABELS vm RUN_SERIAL TRUE TIMEOUT 7200)
  set_tests_properties(planted-bugs PROPERTIES LABELS planted RUN_SERIAL TRUE TIMEOUT 7200)
endif()
