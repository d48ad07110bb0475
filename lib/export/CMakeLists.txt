pkg_check_modules(ZLIB QUIET IMPORTED_TARGET zlib)
furrow_part("Compressed exports" ZLIB_FOUND "zlib ${ZLIB_VERSION}" zlib1g-dev REQUIRED)
require_parts()

add_library(furrow_export STATIC chrome.c folded.c output.c reading.c)
target_link_libraries(furrow_export PUBLIC furrow_report furrow_trace PkgConfig::ZLIB)
