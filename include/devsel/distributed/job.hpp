#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <optional>

#include <devsel/distributed/agreement.hpp>
#include <devsel/distributed/world.hpp>
#include <devsel/runtime/selection/launcher.hpp>

namespace devsel {
namespace detail::mpi {

/// Starts MPI for a scope, unless the program has done so itself.
class Session {
 public:
  Session() : is_ours_{!has_started()} {
    if (has_ended()) throw Error("distributed::run: MPI has ended, and cannot start a second time");
    if (!is_ours_) return;

    // The thread pool and a loader's workers make no MPI calls.
    int granted = 0;
    check("MPI_Init_thread", MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted));
  }

  ~Session() {
    if (is_ours_) MPI_Finalize();
  }

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

 private:
  bool is_ours_;
};

/// Under a launcher that MPI does not recognise, each process would silently train its own model.
inline void check_ranks_are_joined() {
  const std::optional<Launcher> job = launcher();
  if (!job || job->world_size == 1 || distributed::get_world_size() > 1) return;
  fail<Error>(
      "distributed::run: {} started {} processes, but MPI has not joined them; use this MPI's own "
      "mpirun, or srun --mpi=pmix",
      job->name, job->world_size);
}

[[noreturn]] inline void end_job(const char* message) {
  std::fflush(stdout);
  fmt::print(stderr, "rank {} of {}: {}\n", distributed::get_rank(), distributed::get_world_size(),
             message);
  std::fflush(stderr);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace detail::mpi

namespace distributed {

/// Starts MPI, calls `body`, and waits for the other ranks. If `body` throws, the rank prints the
/// message and aborts the whole job, because other ranks may be waiting for it. If there is only
/// one process, the exception is rethrown instead.
inline void run(const std::function<void()>& body) {
  const detail::mpi::Session session;
  detail::mpi::check_ranks_are_joined();
  if (get_world_size() == 1) return body();

  try {
    body();
    detail::mpi::check_ranks_match("the end of its work");
  } catch (const std::exception& error) {
    detail::mpi::end_job(error.what());
  } catch (...) {
    detail::mpi::end_job("something was thrown that is not a std::exception");
  }
}

}  // namespace distributed
}  // namespace devsel
