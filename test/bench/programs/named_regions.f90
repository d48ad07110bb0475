! named_regions COUNT: that many empty regions.
program named_regions
  use furrow
  use iso_fortran_env, only: int64, real64
  implicit none
  character(len=20) :: argument
  integer(int64) :: count, i, start, finish, rate

  call get_command_argument(1, argument)
  read (argument, *) count
  call system_clock(start, rate)
  do i = 1, count
    call furrow_region_begin("exchange_halo")
    call furrow_region_end("exchange_halo")
  end do
  call system_clock(finish)
  print *, "ns_per_call", real(finish - start, real64) / rate * 1e9_real64 / count
end program
