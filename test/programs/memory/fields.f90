module fields
  implicit none
  real(8), allocatable :: pressure(:, :)
contains
  subroutine create(n)
    integer, intent(in) :: n
    allocate(pressure(n, n)) ! the field's line
    pressure = 1
  end subroutine

  function smooth(n) result(total)
    integer, intent(in) :: n
    real(8), allocatable :: work(:)
    real(8) :: total
    allocate(work(n))
    call random_number(work)
    total = sum(work)
  end function
end module

program solver
  use fields
  implicit none
  integer :: step
  call create(100)
  do step = 1, 5
    if (smooth(1000) < 0) stop 1
  end do
end program
