set(sources ${PROJECT_SOURCE_DIR}/share/html)
# They become one script, in this order.
set(scripts common tables summary flame lanes painter timeline ranks main)
list(TRANSFORM scripts REPLACE .+ ${sources}/\\0.js)
add_custom_command(OUTPUT page_head.html page_tail.html
  COMMAND ${CMAKE_COMMAND} -DSOURCES=${sources} "-DSCRIPTS=${scripts}"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/assemble.cmake
  DEPENDS assemble.cmake ${sources}/page.html ${sources}/page.css ${scripts} VERBATIM)

add_library(furrow_html STATIC findings.c html.c lanes.c page.c ranks.c tables.c thinning.c
  timeline.c page_head.html page_tail.html)
target_compile_options(furrow_html PRIVATE --embed-dir=${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(furrow_html PUBLIC furrow_report furrow_analysis m)
