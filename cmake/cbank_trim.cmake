include_guard(GLOBAL)

# cbank_trim(<target>)
#
# Runs `cbank trim` on an executable or a shared library after each link. Call it in the directory
# that made the target.
function(cbank_trim target)
  if(ARGN)
    message(FATAL_ERROR "cbank_trim(${target}): cannot use '${ARGN}'; it takes one target")
  endif()
  if(NOT TARGET cbank::cli)
    message(FATAL_ERROR "cbank_trim(${target}) needs the cbank command: "
                        "build cbank with -DCBANK_BUILD_CLI=ON")
  endif()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|(SHARED|MODULE)_LIBRARY)$")
    message(FATAL_ERROR "cbank_trim(${target}): a target of type ${type} is never linked; "
                        "trim the program that uses it")
  endif()
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND cbank::cli trim "$<TARGET_FILE:${target}>"
    COMMENT "Trimming the unread constants of ${target}"
    VERBATIM)
endfunction()
