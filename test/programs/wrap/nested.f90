! Contained procedures reach their host's variables through the static chain register.
module sums
  implicit none
contains
  subroutine host(total)
    integer, intent(out) :: total
    integer :: i
    total = 0
    do i = 1, 3
      call add(i)
    end do
  contains
    subroutine add(amount)
      integer, intent(in) :: amount
      total = total + amount
      call double()
      call double()
    end subroutine add

    subroutine double()
      total = 2 * total
    end subroutine double
  end subroutine host
end module sums

program nested
  use furrow
  use sums
  implicit none
  integer :: total
  call furrow_region_begin("all")
  call host(total)
  call furrow_region_end("all")
  print '(i0)', total
end program nested
