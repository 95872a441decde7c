set_directory_properties(PROPERTIES LINK_OPTIONS "")
add_executable(run_compute run_compute.c)
target_compile_options(run_compute PRIVATE -fno-sanitize=all)
target_link_libraries(run_compute PRIVATE vulkan)
