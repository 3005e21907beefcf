#pragma once

// MPI's own C++ bindings were removed from the standard, and would need another library.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#endif
#include <mpi.h>

#include <devsel/core/format.hpp>

namespace devsel {
namespace detail::mpi {

/// MPI ends the job at a failure, unless the program has asked it to return errors instead.
inline void check(const char* call, int code) {
  if (code == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(code, text, &length);
  fail<Error>("{} failed: {}", call, text);
}

inline bool has_started() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0;
}

inline bool has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

inline MPI_Comm world() {
  if (has_started() && !has_ended()) return MPI_COMM_WORLD;
  throw Error("MPI is not running; make this call inside distributed::run");
}

}  // namespace detail::mpi

namespace distributed {

/// This process's rank, counted from 0.
inline int get_rank() {
  int rank = 0;
  detail::mpi::check("MPI_Comm_rank", MPI_Comm_rank(detail::mpi::world(), &rank));
  return rank;
}

/// The number of processes.
inline int get_world_size() {
  int size = 0;
  detail::mpi::check("MPI_Comm_size", MPI_Comm_size(detail::mpi::world(), &size));
  return size;
}

}  // namespace distributed
}  // namespace devsel
