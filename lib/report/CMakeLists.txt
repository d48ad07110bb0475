file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(furrow_report STATIC ${sources})
target_link_libraries(furrow_report PUBLIC furrow_analysis furrow_trace furrow_profile furrow_metrics)
