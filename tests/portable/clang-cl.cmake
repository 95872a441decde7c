# A toolchain for clang-cl on Debian 12. Microsoft's headers and libraries cannot be had there, so it has Wine's.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER clang-cl-14)
set(CMAKE_LINKER lld-link-14)
set(CMAKE_AR llvm-lib-14)
set(CMAKE_RC_COMPILER llvm-rc-14)

set(headers /usr/include/wine/wine)
set(CMAKE_C_FLAGS_INIT "/GS- -D_UCRT -imsvc${headers}/msvcrt -imsvc${headers}/windows")
string(APPEND CMAKE_C_FLAGS_INIT " -FI${CMAKE_CURRENT_LIST_DIR}/wine_headers.h")

file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/wine)
foreach(name ucrtbase kernel32 ntdll winecrt0 shell32)
  file(CREATE_LINK /usr/lib/x86_64-linux-gnu/wine/x86_64-windows/lib${name}.a ${CMAKE_BINARY_DIR}/wine/${name}.lib
       SYMBOLIC)
endforeach()
set(CMAKE_C_STANDARD_LIBRARIES "ucrtbase.lib kernel32.lib ntdll.lib winecrt0.lib" CACHE STRING "")
set(CMAKE_EXE_LINKER_FLAGS_INIT "/nodefaultlib /manifest:no /libpath:${CMAKE_BINARY_DIR}/wine")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "${CMAKE_EXE_LINKER_FLAGS_INIT} /noentry")
