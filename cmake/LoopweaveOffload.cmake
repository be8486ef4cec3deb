# Finds the flags with which the compiler at hand builds kernels, for loopweave_target(... OFFLOAD <dialect>).
include_guard(GLOBAL)

set(LOOPWEAVE_DEVICE "" CACHE STRING
  "What kernels are built for: sm_NN, gfxNNN, host (Clang's host device) or none. If empty, whatever is found.")

# Sets `flags` to what should build for the device, and `needs` to what that takes. No flags if nothing can.
function(_loopweave_offload_flags language dialect)
  set(compiler "${CMAKE_${language}_COMPILER_ID}")
  string(REGEX MATCH "^[0-9]+" major "${CMAKE_${language}_COMPILER_VERSION}")
  set(flags "")
  if(compiler STREQUAL "Clang" AND dialect STREQUAL "openacc")
    set(needs "GCC, since Clang builds no kernels from OpenACC")
  elseif(compiler STREQUAL "Clang" AND LOOPWEAVE_DEVICE STREQUAL "host")
    set(flags -fopenmp -fopenmp-targets=${CMAKE_SYSTEM_PROCESSOR}-pc-linux-gnu)
    set(needs "liboffload-${major}-dev and clang-tools-${major}")
  elseif(compiler STREQUAL "Clang")
    set(needs "clang-tools-${major}, an OpenMP runtime that was built for the device, and CUDA or ROCm")
    if(LOOPWEAVE_DEVICE)
      set(flags -fopenmp --offload-arch=${LOOPWEAVE_DEVICE} -foffload-lto)
    else()
      set(flags -fopenmp --offload-arch=native -foffload-lto)
      string(PREPEND needs "a GPU in this machine or its name in LOOPWEAVE_DEVICE, ")
    endif()
  elseif(compiler STREQUAL "GNU" AND LOOPWEAVE_DEVICE MATCHES "^(|sm_.*)$")
    set(architecture sm_80)
    if(LOOPWEAVE_DEVICE)
      set(architecture ${LOOPWEAVE_DEVICE})
    endif()
    # GCC 12 knows none later, and the driver takes code for an earlier one.
    if(architecture MATCHES "^sm_(8[1-9]|9[0-9]|[0-9][0-9][0-9])")
      set(architecture sm_80)
    endif()
    # Distributions harden all code by default, in ways that a GPU does not have.
    set(options -march-map=${architecture} -fcf-protection=none -fno-stack-protector -lm -latomic)
    list(TRANSFORM options PREPEND -foffload-options=nvptx-none=)
    set(flags -f${dialect} -foffload=nvptx-none ${options})
    set(needs "GCC 12 or later, and gcc-${major}-offload-nvptx")
  else()
    set(needs "Clang, or GCC with an NVIDIA device")
  endif()
  set(flags "${flags}" PARENT_SCOPE)
  set(needs "${needs}" PARENT_SCOPE)
endfunction()

# Sets `problem` to the first error in linking a kernel with these flags, or to nothing.
function(_loopweave_try_offload language)
  string(MD5 key "${CMAKE_${language}_COMPILER} ${CMAKE_${language}_FLAGS} ${ARGN}")
  set(problem "" PARENT_SCOPE)
  if(LOOPWEAVE_OFFLOADS_${key})
    return()
  endif()
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/LoopweaveOffload")
  string(TOLOWER ${language} suffix)
  file(WRITE "${folder}/kernel.${suffix}" [[
int main(int count, char **words) {
  (void)words;
#ifdef _OPENACC
#pragma acc serial copy(count)
#else
#pragma omp target map(tofrom : count)
#endif
  count--;
  return count;
}
]])
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  try_compile(LOOPWEAVE_OFFLOADS_${key} "${folder}" SOURCES "${folder}/kernel.${suffix}" COMPILE_DEFINITIONS ${ARGN}
              LINK_OPTIONS ${ARGN} OUTPUT_VARIABLE log)
  if(NOT LOOPWEAVE_OFFLOADS_${key})
    string(REGEX MATCH "[^\n]*(error|cannot find)[^\n]*" line "${log}")
    set(problem "The compiler says: ${line}" PARENT_SCOPE)
  endif()
endfunction()

function(_loopweave_add_offload target dialect)
  get_property(own TARGET ${target} PROPERTY COMPILE_OPTIONS)
  get_property(type TARGET ${target} PROPERTY TYPE)
  # The device's code is built when the program is linked.
  set(scope PRIVATE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    set(scope INTERFACE)
  endif()
  foreach(language C CXX)
    if(NOT CMAKE_${language}_COMPILER_LOADED OR LOOPWEAVE_DEVICE STREQUAL "none" OR
       "${CMAKE_${language}_FLAGS} ${own}" MATCHES "-foffload|--offload-arch|-fopenmp-targets")
      continue()
    endif()
    _loopweave_offload_flags(${language} ${dialect})
    set(problem "")
    if(flags)
      _loopweave_try_offload(${language} ${flags})
    endif()
    if(flags AND NOT problem)
      target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:${flags}>")
      # Clang takes kernels from an archive only if an object file is for the same device, so the link gets an empty one.
      if(scope STREQUAL "INTERFACE" AND CMAKE_${language}_COMPILER_ID STREQUAL "Clang")
        list(APPEND flags "SHELL:-xc /dev/null -xnone")
      endif()
      target_link_options(${target} ${scope} "$<$<LINK_LANGUAGE:${language}>:${flags}>")
    elseif(LOOPWEAVE_DEVICE)
      message(FATAL_ERROR "${CMAKE_${language}_COMPILER} cannot build the kernels of ${target} for ${LOOPWEAVE_DEVICE}. "
                          "That needs ${needs}. ${problem}")
    else()
      message(WARNING "${CMAKE_${language}_COMPILER} cannot build for a GPU, so the kernels of ${target} run on the host. "
                      "Offloading needs ${needs}. Set LOOPWEAVE_DEVICE=none to do without. ${problem}")
    endif()
  endforeach()
endfunction()
