# A user's project, in C alone. `run` builds it outside the checkout.
cmake_minimum_required(VERSION 3.21)
project(thumbnail C)

if(DEFINED GIT_URL)
    include(FetchContent)
    FetchContent_Declare(rastrum GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_TAG})
    FetchContent_MakeAvailable(rastrum)
else()
    find_package(rastrum 0.1 REQUIRED COMPONENTS formats)
endif()

add_executable(thumbnail thumbnail.c)
target_link_libraries(thumbnail PRIVATE rastrum::formats)
