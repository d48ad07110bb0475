! The same calls on two ranks through mpif.h, `use mpi` (-DMODULE) or `use mpi_f08` (-DF08).
#ifdef F08
#define HANDLE(kind) type(kind)
#define ERROR
#define LAST
#else
#define HANDLE(kind) integer
#define ERROR , ierror
#define LAST ierror
#endif
program bindings
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#if !defined(F08) && !defined(MODULE)
  include 'mpif.h'
#endif
  integer :: ierror, rank, level, length, which, done, indices(2), values(4), got(8)
  integer(MPI_ADDRESS_KIND) :: address(1), bytes, place
  integer, volatile :: absolute
  logical :: found
  character(MPI_MAX_OBJECT_NAME) :: name
  HANDLE(MPI_Request) :: requests(2)
  HANDLE(MPI_Comm) :: twin
  HANDLE(MPI_Datatype) :: located
  HANDLE(MPI_Message) :: message
  HANDLE(MPI_File) :: file
  HANDLE(MPI_Win) :: window

  call MPI_Init_thread(MPI_THREAD_SINGLE, level ERROR)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  if (ierror /= MPI_SUCCESS .or. MPI_Wtick() <= 0 .or. MPI_Wtick() > 1) error stop 1
  call MPI_Comm_dup(MPI_COMM_WORLD, twin ERROR)
  call MPI_Comm_set_name(twin, 'twin   ' ERROR)
  call MPI_Comm_get_name(twin, name, length ERROR)
  if (name /= 'twin' .or. length /= 4) error stop 2

  values = rank + 1
  call MPI_Allreduce(MPI_IN_PLACE, values, 4, MPI_INTEGER, MPI_SUM, twin ERROR)
  if (any(values /= 3)) error stop 3
  got = rank
  call MPI_Allgather(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, got, 1, MPI_INTEGER, twin ERROR)
  if (got(1) /= 0 .or. got(2) /= 1) error stop 4

  absolute = 40 + rank
  call MPI_Get_address(absolute, address(1) ERROR)
  call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, located ERROR)
  call MPI_Type_commit(located ERROR)
  call MPI_Sendrecv(MPI_BOTTOM, 1, located, 1 - rank, 1, got, 8, MPI_INTEGER, MPI_ANY_SOURCE, &
                    MPI_ANY_TAG, twin, MPI_STATUS_IGNORE ERROR)
  if (got(1) /= 41 - rank) error stop 5

  ! The next type gets the handle of this one, but not its size.
  call MPI_Type_free(located ERROR)
  call MPI_Type_contiguous(3, MPI_INTEGER, located ERROR)
  call MPI_Type_commit(located ERROR)
  call MPI_Bcast(values, 1, located, 0, twin ERROR)

  call exchange(2)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE ERROR)
  call exchange(3)
  call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE ERROR)
  call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE ERROR)
  call exchange(4)
  done = 0
  do while (done /= MPI_UNDEFINED)
    call MPI_Testsome(2, requests, done, indices, MPI_STATUSES_IGNORE ERROR)
  end do

  call MPI_Isend(values, 1, MPI_INTEGER, 1 - rank, 5, twin, requests(1) ERROR)
  call MPI_Mprobe(1 - rank, 5, twin, message, MPI_STATUS_IGNORE ERROR)
  call MPI_Mrecv(got, 8, MPI_INTEGER, message, MPI_STATUS_IGNORE ERROR)
  found = .false.
  do while (.not. found)
    call MPI_Test(requests(1), found, MPI_STATUS_IGNORE ERROR)
  end do

  bytes = 32
  place = 0
  call MPI_Win_create(got, bytes, 4, MPI_INFO_NULL, twin, window ERROR)
  call MPI_Win_fence(0, window ERROR)
  call MPI_Put(values, 3, MPI_INTEGER, 1 - rank, place, 3, MPI_INTEGER, window ERROR)
  call MPI_Win_fence(0, window ERROR)
  call MPI_Win_free(window ERROR)

  call MPI_File_open(twin, 'values.dat  ', MPI_MODE_WRONLY + MPI_MODE_CREATE, MPI_INFO_NULL, &
                     file ERROR)
  call MPI_File_write_all(file, values, 2, MPI_INTEGER, MPI_STATUS_IGNORE ERROR)
  call MPI_File_seek(file, 5000000000_MPI_OFFSET_KIND, MPI_SEEK_SET ERROR)
  call MPI_File_close(file ERROR)

  call MPI_Comm_free(twin ERROR)
  call MPI_Pcontrol(1)
  call MPI_Barrier(MPI_COMM_WORLD ERROR)
  call MPI_Finalize(LAST)

contains

  subroutine exchange(tag)
    integer, intent(in) :: tag
    call MPI_Irecv(got, 8, MPI_INTEGER, 1 - rank, MPI_ANY_TAG, twin, requests(1) ERROR)
    call MPI_Isend(values, tag, MPI_INTEGER, 1 - rank, tag, twin, requests(2) ERROR)
  end subroutine

end program
