# From the bottom up. Each layer also uses all that the layers which it names do.
gdrlab_layer(base FOLDERS base
             USES Boost::filesystem fmt::fmt OpenSSL::Crypto PkgConfig::archive PkgConfig::icu
                  PkgConfig::re2 PkgConfig::yaml Threads::Threads)
gdrlab_layer(machine FOLDERS machine USES gdrlab-base)
gdrlab_layer(node-interface FOLDERS node USES gdrlab-base)
gdrlab_layer(packages FOLDERS packages USES gdrlab-node-interface)
gdrlab_layer(apt FOLDERS packages/apt USES gdrlab-packages)
gdrlab_layer(diagnosis FOLDERS diagnosis diagnosis/capture diagnosis/checks
             USES gdrlab-machine gdrlab-packages nlohmann_json::nlohmann_json PkgConfig::hwloc
                  pugixml::pugixml)
gdrlab_layer(logs FOLDERS diagnosis/logs USES gdrlab-diagnosis)
gdrlab_layer(fabric FOLDERS diagnosis/fabric USES gdrlab-diagnosis)
gdrlab_layer(datapath FOLDERS datapath USES gdrlab-diagnosis)
# testbed/ has only interfaces, which the layers from here on use.
gdrlab_layer(fleet FOLDERS fleet USES gdrlab-datapath)
gdrlab_layer(scenario FOLDERS scenario USES gdrlab-diagnosis GTest::gtest)
gdrlab_layer(steps REGISTERS FOLDERS steps USES gdrlab-scenario gdrlab-datapath gdrlab-fabric)
gdrlab_layer(results FOLDERS results USES gdrlab-diagnosis)
gdrlab_layer(report FOLDERS report report/html
             USES gdrlab-results gdrlab-fleet gdrlab-scenario pugixml::pugixml)
gdrlab_layer(runner FOLDERS runner USES gdrlab-report gdrlab-steps gdrlab-logs)
gdrlab_layer(twin FOLDERS twin USES gdrlab-steps gdrlab-results)
gdrlab_layer(explore FOLDERS explore USES gdrlab-runner gdrlab-apt)
gdrlab_layer(bisect FOLDERS bisect USES gdrlab-runner)
gdrlab_layer(cli REGISTERS FOLDERS cli HEADERS cli-headers
             USES gdrlab-twin gdrlab-explore gdrlab-bisect CLI11::CLI11)

# Every byte of a log passes through these.
set_source_files_properties(
  diagnosis/logs/cleaner.cpp diagnosis/logs/devices.cpp diagnosis/logs/log_reader.cpp
  diagnosis/logs/pattern.cpp diagnosis/logs/scanner.cpp
  PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

# It takes only the headers of libibverbs and librdmacm, and loads them on the node.
file(GLOB sources CONFIGURE_DEPENDS datapath/probe/*.cpp)
add_executable(gdrlab-probe ${sources})
target_link_libraries(gdrlab-probe PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json old-glibc)
gdrlab_node_helper(gdrlab-probe)

if(BUILD_TESTING)
  file(GLOB sources CONFIGURE_DEPENDS tests/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(browser|suites)_test.cpp$")
  add_executable(framework-tests ${sources})
  gdrlab_test_program(framework-tests gdrlab-twin gdrlab-explore gdrlab-bisect)
  gtest_discover_tests(framework-tests PROPERTIES LABELS unit)

  add_executable(browser-tests tests/browser_test.cpp)
  gdrlab_test_program(browser-tests)
  gtest_discover_tests(browser-tests PROPERTIES LABELS browser)
endif()
