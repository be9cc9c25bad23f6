gdrlab_layer(hooks FOLDERS hooks USES gdrlab-node-interface)
gdrlab_layer(inventory FOLDERS inventory USES gdrlab-hooks gdrlab-apt gdrlab-fleet)
gdrlab_layer(transport FOLDERS transport USES gdrlab-inventory)
gdrlab_layer(scheduler FOLDERS scheduler USES gdrlab-transport)
gdrlab_layer(real-node FOLDERS node USES gdrlab-transport)
gdrlab_layer(hardware REGISTERS FOLDERS . USES gdrlab-real-node gdrlab-scheduler gdrlab-cli)

if(BUILD_TESTING)
  file(GLOB sources CONFIGURE_DEPENDS tests/*.cpp)
  add_executable(hardware-tests ${sources})
  gdrlab_test_program(hardware-tests gdrlab-hardware OpenSSL::SSL)
  gtest_discover_tests(hardware-tests NO_PRETTY_VALUES PROPERTIES LABELS unit)

  add_executable(hardware-lab-tests EXCLUDE_FROM_ALL
    ../vm/tests/guest/lab.cpp
    tests/lab/infiniband_site_test.cpp
    tests/lab/vm_site.cpp
    tests/lab/vm_site_test.cpp)
  gdrlab_test_program(hardware-lab-tests gdrlab-vm gdrlab-suites)
endif()
