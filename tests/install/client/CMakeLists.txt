cmake_minimum_required(VERSION 3.22)
project(client LANGUAGES CXX)

if(CAROM_URL)
  include(FetchContent)
  FetchContent_Declare(carom GIT_REPOSITORY ${CAROM_URL} GIT_TAG main)
  FetchContent_MakeAvailable(carom)
else()
  find_package(carom 1.0 REQUIRED)
endif()

add_executable(client client.cpp)
target_link_libraries(client PRIVATE carom::carom)
