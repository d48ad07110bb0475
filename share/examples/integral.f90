! Integrates 4 / (1 + x**2) ever more finely, with recorded procedures, a region and a counter.
!
!   gfortran -O2 -g -finstrument-functions integral.f90 $(pkg-config --cflags --libs furrow)
module quadrature
  use, intrinsic :: iso_fortran_env, only: real64
  implicit none
contains
  real(real64) function integrand(x)
    real(real64), intent(in) :: x
    integrand = 4 / (1 + x**2)
  end function integrand

  real(real64) function midpoint_rule(slices)
    integer, intent(in) :: slices
    integer :: i
    midpoint_rule = 0
    do i = 1, slices
      midpoint_rule = midpoint_rule + integrand((i - 0.5_real64) / slices) / slices
    end do
  end function midpoint_rule
end module quadrature

program integral
  use furrow
  use quadrature
  implicit none
  real(real64) :: estimate
  integer :: level

  do level = 1, 10
    call furrow_region_begin("refine")
    estimate = midpoint_rule(2**level)
    call furrow_counter("estimate", estimate)
    call furrow_region_end("refine")
  end do
  print '(a, f8.6)', "pi is about ", estimate
end program integral
