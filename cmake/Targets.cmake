# Every folder of sources under pkg/, cmd/ and test/ is one target, made of the sources in it.

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

if(PROJECT_IS_TOP_LEVEL)
  find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER "")
  endif()
endif()

# Designated initializers leave fields out on purpose, and g++ 12 sees overlap in std::string's "+".
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<BOOL:${KUBE_WERROR}>:-Werror>)
# A section for each function lets the linker drop those that a program never calls.
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections)
# The loader reads every relocation at the start, and packed ones take far fewer pages.
include(CheckLinkerFlag)
check_linker_flag(CXX LINKER:--fatal-warnings,-z,pack-relative-relocs KUBE_PACKS_RELOCATIONS)
if(KUBE_PACKS_RELOCATIONS)
  add_link_options(LINKER:-z,pack-relative-relocs)
endif()
if(KUBE_SANITIZE)
  add_compile_options(-fsanitize=${KUBE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${KUBE_SANITIZE})
endif()

function(kube_add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${parent}/*/CMakeLists.txt")
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endfunction()

# Nearly all of a program's code is resident, and so counts as memory at rest. These packages have
# no loop that matters to the CPU time, so an optimized build makes them small rather than fast.
set(KUBE_SMALL_PACKAGES analysis cli commands controller convert dashboard diagnosis events explain io
                        leaderelection logging metrics notify preflight rollout runtime settings snapshot traffic)
set(KUBE_OPTIMIZE_FOR_SIZE $<$<CONFIG:Release,RelWithDebInfo>:-Os>)
# The linker keeps one copy of each of std::string's functions for all packages. With -Os that copy
# would move bytes with "rep movsb", which is far slower than memcpy for short strings.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag("-Werror -mstringop-strategy=libcall" KUBE_CAN_PREFER_MEMCPY)
if(KUBE_CAN_PREFER_MEMCPY)
  list(APPEND KUBE_OPTIMIZE_FOR_SIZE $<$<CONFIG:Release,RelWithDebInfo>:-mstringop-strategy=libcall>)
endif()

# Optimizing at link time makes the daemon's code smaller. A build with tests does without, since
# each test would repeat the work. So do the installed archives, which must suit any compiler.
if(KUBE_BUILD_DAEMON AND NOT KUBE_BUILD_TESTS AND CMAKE_BUILD_TYPE STREQUAL Release
   AND NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION LANGUAGES CXX)
endif()

function(kube_add_library family name)
  set(target ${family}_${name})
  file(GLOB sources CONFIGURE_DEPENDS *.cc internal/*.cc)
  add_library(${target} STATIC ${sources})
  add_library(${family}::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/pkg>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${target} ${ARGN})
  string(REGEX REPLACE "_.*" "" package ${name})  # controller_pass is a room of controller.
  if(package IN_LIST KUBE_SMALL_PACKAGES)
    target_compile_options(${target} PRIVATE ${KUBE_OPTIMIZE_FOR_SIZE})
  endif()
endfunction()

# kube_package(NAME [PUBLIC targets...] [PRIVATE targets...]) makes kube::NAME, a part of the library.
function(kube_package name)
  kube_add_library(kube ${name} ${ARGN})
  set_target_properties(kube_${name} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
endfunction()

# app_package takes the same arguments, and makes app::NAME, a part of the programs or the tests.
function(app_package name)
  kube_add_library(app ${name} ${ARGN})
endfunction()

# kube_program(NAME targets...) makes bin/NAME.
function(kube_program name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE ${ARGN})
  # These tests need no control plane. `hack/test.sh --quick` goes by the target and the label.
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  if(folder MATCHES "^test/(unit|simulation|fuzz)(/|$)")
    add_dependencies(quick_tests ${name})
    set_property(DIRECTORY PROPERTY LABELS quick)
  endif()
endfunction()

# kube_test(NAME targets...) makes the GoogleTest program bin/NAME_test, and the CTest test NAME.
function(kube_test name)
  kube_program(${name}_test GTest::gmock GTest::gtest_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()
