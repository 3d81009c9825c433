# Compiles shaders/*.slang, with headers from include/. Set KILN_SERVER when building to use a server.
cmake_minimum_required(VERSION 3.20)
project(shaders NONE)

find_program(KILN kiln REQUIRED)
set(SHADER_FLAGS "" CACHE STRING "More flags for kiln slangc")

file(GLOB sources CONFIGURE_DEPENDS shaders/*.slang)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  set(module ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv)
  # With KILN_BASE_DIR at the top of the checkout, every checkout gets the same bytes.
  add_custom_command(
    OUTPUT ${module}
    COMMAND ${CMAKE_COMMAND} -E env KILN_BASE_DIR=${CMAKE_SOURCE_DIR}
            ${KILN} slangc ${source} -I ${CMAKE_SOURCE_DIR}/include ${SHADER_FLAGS}
            -target spirv -o ${module} -depfile ${module}.d
    DEPENDS ${source}
    DEPFILE ${module}.d
    VERBATIM)
  list(APPEND modules ${module})
endforeach()
add_custom_target(shaders ALL DEPENDS ${modules})
