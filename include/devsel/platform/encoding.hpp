#pragma once

// Each system's header defines:
//
//   append_as_utf8(bytes, encoding, text)   Whether the bytes are valid, or nothing if the system
//                                           lacks the encoding. If they are not, `text` ends on the
//                                           line of the first bad one.
//   encoding_names_hint                     where a user finds the names of encodings

#ifdef _WIN32
#include <devsel/platform/windows/encoding.hpp>
#else
#include <devsel/platform/posix/encoding.hpp>
#endif
