cmake_minimum_required(VERSION 3.22)
project(my_jobs LANGUAGES CXX)

find_package(rankfold REQUIRED)

add_executable(wordcount wordcount.cpp)
target_link_libraries(wordcount PRIVATE rankfold::rankfold)
