file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(furrow_profile STATIC ${sources})
target_link_libraries(furrow_profile PUBLIC furrow_base Dep::jsonc)
