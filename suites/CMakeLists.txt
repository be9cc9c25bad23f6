# Objects, not an archive: nothing refers to a scenario, which registers itself.
add_library(gdrlab-suites OBJECT
  datapath/no_peermem.cpp
  datapath/write.cpp
  fabric/bring_up.cpp
  fabric/faults.cpp
  failure/link_down_during_transfer.cpp)
target_link_libraries(gdrlab-suites PUBLIC gdrlab-framework GTest::gmock)
