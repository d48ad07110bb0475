add_library(furrow_export STATIC chrome.c folded.c output.c reading.c)
target_link_libraries(furrow_export PUBLIC furrow_report furrow_trace PkgConfig::ZLIB)
