# The table of parts, behind both the configure summary and `furrow info`.

# furrow_part(TITLE FOUND DETAIL PACKAGE [REQUIRED] [OPTION NAME]): FOUND names a variable, PACKAGE
# is Debian's, and NAME can switch the part off.
function(furrow_part title found detail package)
  cmake_parse_arguments(PARSE_ARGV 4 part REQUIRED OPTION "")
  string(SUBSTRING "${title}                                " 0 28 padded)
  if(${found})
    set(row "  in   ${padded} ${detail}")
  elseif(part_OPTION AND NOT ${part_OPTION})
    set(row "  out  ${padded} build again with -D${part_OPTION}=ON")
  else()
    set(row "  out  ${padded} install ${package} and build again")
    if(part_REQUIRED)
      set_property(GLOBAL APPEND PROPERTY FURROW_MISSING_PACKAGES ${package})
    endif()
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY FURROW_PARTS "${row}\n")
endfunction()

function(print_parts)
  get_property(parts GLOBAL PROPERTY FURROW_PARTS)
  message(STATUS "Furrow ${PROJECT_VERSION} (packages are Debian's and Ubuntu's):\n${parts}")
endfunction()

# Names everything that is missing at once, so that one round of installing is enough.
function(require_parts)
  get_property(missing GLOBAL PROPERTY FURROW_MISSING_PACKAGES)
  if(missing)
    print_parts()
    list(JOIN missing " " missing)
    message(FATAL_ERROR "Required libraries are missing. On Debian or Ubuntu:\n"
      "  sudo apt-get install ${missing}\n"
      "For libraries in other places, list their prefixes in CMAKE_PREFIX_PATH.")
  endif()
endfunction()

function(write_parts_header path)
  get_property(parts GLOBAL PROPERTY FURROW_PARTS)
  string(REPLACE "\n" "\\n" parts "${parts}")
  set(compiler "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
  file(CONFIGURE OUTPUT ${path} @ONLY CONTENT [[
#define BUILD_DESCRIPTION "built by @compiler@ for @CMAKE_SYSTEM_PROCESSOR@ (@CMAKE_BUILD_TYPE@)"
#define BUILD_PARTS "@parts@"
]])
endfunction()
