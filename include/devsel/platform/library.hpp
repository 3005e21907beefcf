#pragma once

// Each system's header defines:
//
//   open_library(file)              loads it for good; null if it cannot
//   find_symbol(library, name)      null if there is none
//   library_error(wanted)           why the last of those two did not find the file or the symbol
//   library_holding(address)        the file that the address was loaded from
//   path_in_environment(variable)   empty if it is not set, or may not be trusted
//   keep_library_loaded(address)    stops the library that holds the address from being unloaded

#ifdef _WIN32
#include <devsel/platform/windows/library.hpp>
#else
#include <devsel/platform/posix/library.hpp>
#endif
