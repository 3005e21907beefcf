#pragma once

// <windows.h>, without the macros that would reach the test files compiled after this one.

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define NOGDI
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <aclapi.h>
#include <sddl.h>

#undef near
#undef far
#undef small
#undef interface
