function(find_dependencies)
  find_package(devsel REQUIRED)
endfunction()
find_dependencies()

# A library that passes devsel on to users of its own.
add_library(library INTERFACE)
target_link_libraries(library INTERFACE devsel::devsel devsel::compiled)
install(TARGETS library EXPORT library)
install(EXPORT library DESTINATION share/library)
