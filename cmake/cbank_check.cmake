include_guard(GLOBAL)

# cbank_check(<target> [BUDGET <size>] [FAIL_ON error|warning|note] [BASELINE <file>]
#             [IGNORE <pattern>...])
#
# Runs `cbank check` on an executable or a library after each link, and fails the build on a
# finding. Call it in the directory that made the target.
function(cbank_check target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BUDGET;FAIL_ON;BASELINE" "IGNORE")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "cbank_check(${target}): cannot use "
                        "'${arg_UNPARSED_ARGUMENTS}${arg_KEYWORDS_MISSING_VALUES}'; "
                        "the options are BUDGET, FAIL_ON, BASELINE and IGNORE, each with a value")
  endif()
  if(NOT TARGET cbank::cli)
    message(FATAL_ERROR "cbank_check(${target}) needs the cbank command: "
                        "build cbank with -DCBANK_BUILD_CLI=ON")
  endif()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|(SHARED|MODULE|STATIC)_LIBRARY)$")
    message(FATAL_ERROR "cbank_check(${target}): a target of type ${type} is never linked; "
                        "check the program that uses it")
  endif()

  set(options "")
  if(DEFINED arg_BUDGET)
    list(APPEND options --budget "${arg_BUDGET}")
  endif()
  if(DEFINED arg_FAIL_ON)
    list(APPEND options --fail-on "${arg_FAIL_ON}")
  endif()
  if(DEFINED arg_BASELINE)
    get_filename_component(baseline "${arg_BASELINE}" ABSOLUTE)
    list(APPEND options --baseline "${baseline}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${baseline}")
  endif()
  foreach(pattern IN LISTS arg_IGNORE)
    list(APPEND options --ignore "${pattern}")
  endforeach()

  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND cbank::cli check ${options} "$<TARGET_FILE:${target}>"
    COMMENT "Checking the constant memory of ${target}"
    VERBATIM)
endfunction()
