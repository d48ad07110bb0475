# The pages here are the one source of --help, the man pages and the completion. awk makes those,
# so that no program of this build has to run.
find_program(FURROW_AWK NAMES awk mawk gawk REQUIRED)

set(top ${PROJECT_SOURCE_DIR})
file(GLOB pages CONFIGURE_DEPENDS *.md)
file(GLOB commands *.1.md)
file(GLOB inputs CONFIGURE_DEPENDS awk/*.awk parts/*.md ${top}/lib/report/*.def)
list(APPEND inputs ${pages} write.cmake
  ${top}/lib/config/options.def ${top}/include/furrow.h ${top}/docs/api.md ${top}/docs/settings.md)
set(mpis ${FURROW_MPIS} none)
list(JOIN mpis " " mpis)

function(write_from_pages output writer sources)
  cmake_parse_arguments(PARSE_ARGV 3 with "" TAIL VARIABLES)
  set(variables top=${top} mpis=${mpis} ${with_VARIABLES})
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DAWK=${FURROW_AWK} -DWRITER=${writer} "-DVARIABLES=${variables}"
      "-DPAGES=${sources}" -DOUTPUT=${output} -DTAIL=${with_TAIL} -P ${CMAKE_CURRENT_SOURCE_DIR}/write.cmake
    DEPENDS ${inputs} ${with_TAIL} VERBATIM)
endfunction()

write_from_pages(${CMAKE_CURRENT_BINARY_DIR}/usage.c help "${commands}")
add_library(furrow_usage STATIC ${CMAKE_CURRENT_BINARY_DIR}/usage.c)
target_link_libraries(furrow_command PRIVATE furrow_usage)

file(GLOB groups RELATIVE ${top}/share/metrics ${top}/share/metrics/*.txt)
string(REGEX REPLACE "\\.txt;?" " " groups "${groups}")
set(outputs ${CMAKE_CURRENT_BINARY_DIR}/furrow)
write_from_pages(${outputs} completion "${commands}"
  VARIABLES groups=${groups} TAIL ${top}/share/completion/furrow.sh)
install(FILES ${outputs} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# `man furrow_mark` leads to furrow.h(3).
file(STRINGS ${top}/include/furrow.h declarations REGEX "^[a-z].*furrow_[a-z_]+\\(")
string(REGEX MATCHALL "furrow_[a-z_]+\\(" routines "${declarations}")
string(REPLACE "(" "" routines "${routines};FURROW_SCOPE")
list(FILTER routines EXCLUDE REGEX furrow_scope_)
foreach(routine ${routines})
  file(CONFIGURE OUTPUT ${routine}.3 CONTENT ".so man3/furrow.h.3\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${routine}.3 DESTINATION ${CMAKE_INSTALL_MANDIR}/man3)
endforeach()
list(JOIN routines "," names_in_3)

string(TIMESTAMP date %Y-%m-%d UTC)
foreach(page ${pages})
  cmake_path(GET page STEM LAST_ONLY name)
  string(REGEX MATCH ".$" section ${name})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name})
  write_from_pages(${output} man ${page} VARIABLES
    version=${PROJECT_VERSION} date=${date} docs=${CMAKE_INSTALL_DOCDIR}/docs names=${names_in_${section}})
  install(FILES ${output} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
  list(APPEND outputs ${output})
endforeach()
add_custom_target(furrow_manual ALL DEPENDS ${outputs})
