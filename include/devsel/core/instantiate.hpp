#pragma once

#include <cstdint>

#include <devsel/core/config.hpp>
#include <devsel/core/dtype.hpp>

// In the compiled library, a function template is instantiated only for the types that its -inl
// file lists with these macros. Each macro covers the types of the concept that it is named after.
// Further arguments follow the element type: DEVSEL_INSTANTIATE_FOR_FLOATS(f, X) gives f<float, X>,
// f<double, X> and so on.

#ifdef DEVSEL_COMPILED
#define DEVSEL_INSTANTIATE(...) template decltype(__VA_ARGS__) __VA_ARGS__
#else
#define DEVSEL_INSTANTIATE(...) static_assert(true)
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot stand in parentheses.
#define DEVSEL_INSTANTIATE_FOR(T, name, ...) DEVSEL_INSTANTIATE(name<T __VA_OPT__(, ) __VA_ARGS__>)
// NOLINTEND(bugprone-macro-parentheses)

#define DEVSEL_INSTANTIATE_FOR_COMPUTE_FLOATS(...) \
  DEVSEL_INSTANTIATE_FOR(float, __VA_ARGS__);      \
  DEVSEL_INSTANTIATE_FOR(double, __VA_ARGS__)

#define DEVSEL_INSTANTIATE_FOR_FLOATS(...)            \
  DEVSEL_INSTANTIATE_FOR_COMPUTE_FLOATS(__VA_ARGS__); \
  DEVSEL_INSTANTIATE_FOR(Half, __VA_ARGS__);          \
  DEVSEL_INSTANTIATE_FOR(BFloat16, __VA_ARGS__)

#define DEVSEL_INSTANTIATE_FOR_COMPUTE_INTEGERS(...) \
  DEVSEL_INSTANTIATE_FOR(std::int32_t, __VA_ARGS__); \
  DEVSEL_INSTANTIATE_FOR(std::int64_t, __VA_ARGS__); \
  DEVSEL_INSTANTIATE_FOR(std::uint8_t, __VA_ARGS__)

#define DEVSEL_INSTANTIATE_FOR_INTEGERS(...)            \
  DEVSEL_INSTANTIATE_FOR_COMPUTE_INTEGERS(__VA_ARGS__); \
  DEVSEL_INSTANTIATE_FOR(std::int8_t, __VA_ARGS__)

#define DEVSEL_INSTANTIATE_FOR_NUMBERS(...)   \
  DEVSEL_INSTANTIATE_FOR_FLOATS(__VA_ARGS__); \
  DEVSEL_INSTANTIATE_FOR_INTEGERS(__VA_ARGS__)

#define DEVSEL_INSTANTIATE_FOR_ELEMENTS(...)   \
  DEVSEL_INSTANTIATE_FOR_NUMBERS(__VA_ARGS__); \
  DEVSEL_INSTANTIATE_FOR(bool, __VA_ARGS__)
