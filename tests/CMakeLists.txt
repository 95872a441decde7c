# Each unit/test_*.c is a cmocka program, linked with the library's internals.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE hone_static cmocka mpfr)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
