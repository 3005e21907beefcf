cmake_minimum_required(VERSION 3.25)
project(from_conan LANGUAGES CXX)

find_package(devsel REQUIRED)
include(../app.cmake)
