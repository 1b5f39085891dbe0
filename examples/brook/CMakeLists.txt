# A project of its own: cmake -S examples/brook -B /tmp/blur -DCMAKE_PREFIX_PATH=$BROOKROOT
cmake_minimum_required(VERSION 3.20)
project(Blur CXX)

find_package(Brook REQUIRED)
add_executable(blur main.cpp)
brook_add_sources(blur blur.br)
