# The tests of distributed.hpp, under Open MPI's mpirun.

if(MPI_FOUND)
  devsel_add_test_folder(mpi_archive distributed)
endif()
if(NOT mpi_archive)
  return()
endif()
target_link_libraries(${mpi_archive} PUBLIC MPI::MPI_CXX)
devsel_link_program(mpi_tests test_support ${mpi_archive})

# CI may run as root, on fewer cores than ranks. Nothing is to leave this machine.
set(on_one_machine OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
  OMPI_MCA_oob_tcp_if_include=lo)
set(mpirun ${MPIEXEC_EXECUTABLE} --oversubscribe --bind-to none --timeout 300 -n)
set(on_cpu ENVIRONMENT DEVSEL_DEVICE=cpu ${on_one_machine})
set(program $<TARGET_FILE:mpi_tests>)

foreach(ranks 2 3)
  devsel_check_program("MPI on ${ranks} ranks" RUN ${mpirun} ${ranks} ${program} ~[cuda]~[.] ${on_cpu}
    PRINTS "All tests passed")
endforeach()
devsel_check_program("MPI with no launcher" RUN mpi_tests "a process with no launcher" ${on_cpu}
  PRINTS "All tests passed")
devsel_check_program("a rank that throws ends the job" RUN ${mpirun} 2 ${program} "a rank throws"
  ${on_cpu} STATUS 1 PRINTS "rank 1 of 2: the disk is full")
devsel_check_program("a rank that leaves early ends the job"
  RUN ${mpirun} 2 ${program} "a rank leaves early" ${on_cpu}
  STATUS 1 PRINTS "rank 0 is at barrier, but rank 1 is at the end of its work")

add_test(NAME "cpu: data_parallel learns alike on one rank and on two"
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_example.sh $<TARGET_FILE:data_parallel> ${mpirun})
set_tests_properties("cpu: data_parallel learns alike on one rank and on two" PROPERTIES
  LABELS cpu ENVIRONMENT "${on_one_machine}")

if(DEVSEL_HAS_CUDA)
  devsel_link_simulated_program(mpi_tests test_support ${mpi_archive})
  add_test(NAME "simulator: MPI on two GPUs" COMMAND ${clean_env} DEVSEL_DEVICE=cuda ${on_one_machine}
    ${mpirun} 2 ${simulate} $<TARGET_FILE:mpi_tests_simulated>)
  set_tests_properties("simulator: MPI on two GPUs" PROPERTIES LABELS simulator)
endif()
