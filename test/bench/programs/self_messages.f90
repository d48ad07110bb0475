! self_messages COUNT: that many rounds of Irecv, Isend and Waitall to oneself.
program self_messages
  use mpi
  use iso_fortran_env, only: int64, real64
  implicit none
  integer :: count, i, ierror, sent, got, pair(2), statuses(MPI_STATUS_SIZE, 2)
  integer(int64) :: start, finish, rate
  character(20) :: argument

  call get_command_argument(1, argument)
  read (argument, *) count
  sent = 0
  call MPI_Init(ierror)
  call system_clock(start, rate)
  do i = 1, count
    call MPI_Irecv(got, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, pair(1), ierror)
    call MPI_Isend(sent, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, pair(2), ierror)
    call MPI_Waitall(2, pair, statuses, ierror)
  end do
  call system_clock(finish)
  print *, 'ns_per_call', real(finish - start, real64) / real(rate, real64) * 1d9 / count
  call MPI_Finalize(ierror)
end program
