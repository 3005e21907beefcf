#pragma once

// Each system's header defines these classes, whose members throw FileFailure:
//
//   ReadableFile{path}      a regular file
//     size()
//     read(offset, out)     returns how many bytes it read, which is 0 only at the end. Threads may
//                           call it at once
//
//   ReplacementFile{path}   a temporary file, or the path itself if that is a device or a pipe
//     write(bytes)
//     commit()              puts it in the place of `path`, atomically and on the disk

#ifdef _WIN32
#include <devsel/platform/windows/readable_file.hpp>
#include <devsel/platform/windows/replacement_file.hpp>
#else
#include <devsel/platform/posix/readable_file.hpp>
#include <devsel/platform/posix/replacement_file.hpp>
#endif
