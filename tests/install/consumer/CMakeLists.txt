cmake_minimum_required(VERSION 3.16)
project(consumer C CXX)

find_package(gcnisel 999 QUIET)
if(gcnisel_FOUND)
  message(FATAL_ERROR "a version that does not exist was found")
endif()
find_package(gcnisel 0.1 REQUIRED)

add_executable(compile_cxx compile.cc)
target_link_libraries(compile_cxx PRIVATE gcnisel::cxx)

add_executable(compile_c compile.c)
target_link_libraries(compile_c PRIVATE gcnisel::gcnisel)

add_custom_command(
  OUTPUT row_sums.hsaco
  COMMAND gcnisel::isel -mcpu=gfx900 -filetype=hsaco "${CMAKE_CURRENT_SOURCE_DIR}/row_sums.ll" -o row_sums.hsaco
  DEPENDS row_sums.ll)
add_custom_target(kernels ALL DEPENDS row_sums.hsaco)
