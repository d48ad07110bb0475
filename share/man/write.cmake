# cmake -DAWK=... -DWRITER=help|man|completion -DVARIABLES=a=1;b=2 -DPAGES=... -DOUTPUT=...
#   [-DTAIL=FILE] -P write.cmake
set(here ${CMAKE_CURRENT_LIST_DIR})
list(TRANSFORM VARIABLES PREPEND "-v;")
execute_process(COMMAND ${AWK} ${VARIABLES} -f ${here}/awk/${WRITER}.awk -f ${here}/awk/read.awk ${PAGES}
  OUTPUT_VARIABLE text RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "${OUTPUT} could not be written")
endif()
if(TAIL)
  file(READ ${TAIL} tail)
endif()
file(WRITE ${OUTPUT} "${text}${tail}")
