# How hone's own files are compiled. Nothing here reaches a project that embeds hone.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The folder's bits must not depend on the compiler, or on a game's own choice of fast arithmetic.
if(MSVC) # clang-cl too
  add_compile_options(/W3 /utf-8 /fp:precise $<$<BOOL:${HONE_WERROR}>:/WX>
                      /wd4146 # negating an unsigned number, to find its lowest bit
                      /wd4244 /wd4267) # narrowing, which -Wall and -Wextra also allow
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
  set(optimised /O2)
elseif(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  set(takes_gcc_flags ON)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wvla $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>
                      $<$<BOOL:${HONE_WERROR}>:-Werror> -fno-fast-math -ffp-contract=off)
  include(CheckSymbolExists)
  check_symbol_exists(__i386__ "" HONE_FOR_I386)
  if(HONE_FOR_I386) # the x87 rounds twice
    add_compile_options(-msse2 -mfpmath=sse)
  endif()
  set(optimised -O3)
endif()
if(NOT WIN32)
  set(libm m)
endif()

# A parent that chose no build type did not ask for a slow hone that checks its IR after every pass.
if(NOT CMAKE_C_FLAGS MATCHES "(^| )[-/]O")
  add_compile_options($<$<CONFIG:>:${optimised}>)
endif()
add_compile_definitions($<$<CONFIG:>:NDEBUG>)

if(HONE_SANITIZE)
  add_compile_options(-fsanitize=${HONE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HONE_SANITIZE})
endif()
if(HONE_SANITIZE MATCHES address)
  add_compile_definitions(HONE_POISON_ARENAS)
elseif(HONE_SANITIZE MATCHES thread)
  add_compile_definitions(HONE_NO_IFUNC) # a resolver would run before TSan has started
endif()

# To keep the library under 1.25 MB, what runs rarely is built to be small, and with no tables for unwinding. The
# rest has loops of a few trips, which -O3 only makes longer.
function(hone_keep_small)
  if(NOT takes_gcc_flags)
    return()
  endif()
  set(rarely_run "/(lang/(op|rule|match_|lexer)|ir/print|api/(builder/|rule|reflect|opcodes|targets|walk))[^/]*$"
                 "/opt/(requests|hlsl)/" "/src/backend/" "/[a-z_]*debug[a-z_]*\\.c$"
                 "/(builder_ops|requests|spirv_opt_flags|sniff|write_trim|write_canonical|scalarize)\\.c$"
                 "/(widen_booleans|spec_text|cycles|inlined_at|strip|invariance|constant_matrices)\\.c$")
  if(NOT WIN32) # where longjmp reads them
    set(no_tables "-fno-asynchronous-unwind-tables;-fno-unwind-tables")
  endif()
  list(JOIN rarely_run "|" rarely_run)
  foreach(source ${ARGN})
    set(options -fno-tree-vectorize -ffunction-sections $<$<CONFIG:Release>:-O2>)
    if(source MATCHES "/generated/op_folders\\.c$")
      list(APPEND options "$<$<CONFIG:Release>:${no_tables}>")
    elseif(source MATCHES "${rarely_run}" AND NOT source MATCHES "/builder/(precedents|finish)\\.c$")
      list(APPEND options "$<$<CONFIG:Release>:-Os;${no_tables}>")
    endif()
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${options}")
  endforeach()
endfunction()
