module solver
   implicit none
contains
   subroutine relax(values)
      real, intent(inout) :: values(:)
      integer :: i
      !$omp parallel num_threads(2) ! relax
      !$omp do
      do i = 1, size(values)
         values(i) = values(i) + 1
      end do
      !$omp end do
      !$omp do schedule(guided)
      do i = 1, size(values)
         values(i) = 2*values(i)
      end do
      !$omp end do
      !$omp end parallel
   end subroutine relax
end module solver

program heat
   use solver
   implicit none
   real :: values(100) = 0
   call relax(values)
   call relax(values)
   print '(i0)', nint(sum(values))
end program heat
