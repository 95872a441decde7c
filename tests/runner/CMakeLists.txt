# Servers that keep a driver or a compiler loaded between shaders. The target `runners` is all of them.
set_directory_properties(PROPERTIES LINK_OPTIONS "")
add_compile_options(-fno-sanitize=all)
add_custom_target(runners)
function(add_runner name)
  add_executable(${name} ${name}.c message.c)
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_dependencies(runners ${name})
endfunction()

add_runner(run_vulkan vulkan)

set(CMAKE_C_STANDARD_LIBRARIES "-lstdc++ -lm") # after everything, for a static glslang
list(PREPEND CMAKE_PREFIX_PATH ${HONE_SPIRV_HEADERS})
find_package(glslang CONFIG REQUIRED)
add_runner(run_glslang glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits)

# Debian has no wgpu. Without it, the tests leave that route out.
find_library(wgpu_library wgpu_native HINTS $ENV{WGPU_PREFIX}/lib)
find_path(wgpu_include wgpu.h HINTS $ENV{WGPU_PREFIX}/include)
if(wgpu_library AND wgpu_include)
  add_runner(run_wgpu ${wgpu_library})
  target_include_directories(run_wgpu SYSTEM PRIVATE ${wgpu_include})
endif()
