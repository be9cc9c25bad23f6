# The component `node` is all that gdrlab-node needs, `vm` is the rest of gdrlab, and `manual` is
# for both.
# The program finds libexec/ and share/ beside its own folder, so these names are fixed.

install(TARGETS gdrlab-node DESTINATION bin COMPONENT node)
install(TARGETS gdrlab-probe DESTINATION libexec/gdrlab COMPONENT node)
install(DIRECTORY knowledge DESTINATION share/gdrlab COMPONENT node)
install(DIRECTORY suites DESTINATION share/gdrlab COMPONENT node FILES_MATCHING PATTERN *.yaml)
install(DIRECTORY fixtures/distributions fixtures/hooks fixtures/machines fixtures/topologies
        DESTINATION share/gdrlab/fixtures COMPONENT node USE_SOURCE_PERMISSIONS)

install(TARGETS gdrlab DESTINATION bin COMPONENT vm)
install(TARGETS gdrlab-agent gdrlab-shim guest-uname cuda-stand-in nscq-stand-in
        DESTINATION libexec/gdrlab COMPONENT vm)
install(PROGRAMS backends/vm/offload/caching-compiler DESTINATION libexec/gdrlab COMPONENT vm)
install(DIRECTORY vm-images DESTINATION share/gdrlab COMPONENT vm USE_SOURCE_PERMISSIONS)
install(DIRECTORY fixtures/packages fixtures/silicon fixtures/storage fixtures/vendor
        DESTINATION share/gdrlab/fixtures COMPONENT vm USE_SOURCE_PERMISSIONS)

add_custom_command(OUTPUT gdrlab.1 DEPENDS gdrlab packaging/man-page VERBATIM
                   COMMAND ${PROJECT_SOURCE_DIR}/packaging/man-page $<TARGET_FILE:gdrlab> gdrlab.1)
add_custom_target(man-page ALL DEPENDS gdrlab.1)
install(FILES ${PROJECT_BINARY_DIR}/gdrlab.1 DESTINATION share/man/man1 COMPONENT manual)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions
        RENAME gdrlab COMPONENT manual)
install(FILES README.md DESTINATION share/doc/gdrlab COMPONENT manual)
install(DIRECTORY docs DESTINATION share/doc/gdrlab COMPONENT manual)
install(DIRECTORY ci/templates DESTINATION share/doc/gdrlab/ci COMPONENT manual
        USE_SOURCE_PERMISSIONS)
