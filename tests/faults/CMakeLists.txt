if(NOT TARGET support) # another test says what is missing
  return()
endif()

add_executable(test_faults allocations.c refusal.c ../support/check.c)
target_link_libraries(test_faults PRIVATE support script)

# The linker sends calls of these to refusal.c, so the product needs no hooks.
foreach(function malloc calloc realloc mmap mremap budget_charge task_allocate task_allocate_raw
                 task_copy_string task_grow task_defer location_key location_index)
  target_link_options(test_faults PRIVATE LINKER:--wrap=${function})
endforeach()

add_test(NAME faults COMMAND test_faults)
set_up_test(faults c)
