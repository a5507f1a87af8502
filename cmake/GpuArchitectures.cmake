# Sets RESULT to the architectures of this machine's GPUs, of those from Turing on that NVCC knows. With none, it is
# machine code for Hopper, and PTX that the driver compiles for any other GPU.
# CMake's own `native` needs 3.24, and fails where there is no GPU.
function(carom_gpu_architectures result nvcc)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE capabilities RESULT_VARIABLE failure ERROR_QUIET TIMEOUT 30)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${capabilities}")
  string(REPLACE "." "" capabilities "${capabilities}")

  set(architectures "")
  foreach(capability IN LISTS capabilities)
    if(NOT failure AND capability GREATER_EQUAL 75 AND capability IN_LIST known)
      list(APPEND architectures ${capability})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES architectures)
  if(NOT architectures)
    set(architectures 75-virtual 90)
  endif()
  set(${result} ${architectures} PARENT_SCOPE)
endfunction()
