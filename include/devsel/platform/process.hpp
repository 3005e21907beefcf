#pragma once

// Each system's header defines:
//
//   process_id()
//   on_fork(prepare, parent, child)   pthread_atfork, where there is fork; false if it fails
//   is_terminal(file)                 whether it is a screen that obeys ANSI escape codes
//   ThreadSlot                        a pointer for each thread, which is freed when the thread
//   ends

#ifdef _WIN32
#include <devsel/platform/windows/process.hpp>
#else
#include <devsel/platform/posix/process.hpp>
#endif
