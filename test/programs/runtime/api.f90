module solver
    use furrow
    implicit none
contains
    subroutine step(n)
        integer, intent(in) :: n
        real(8) :: automatic(n)
        character(32) :: padded
        padded = "sweep"
        automatic = n
        call furrow_region_begin(padded)
        call furrow_counter("sum", sum(automatic))
        call furrow_counter("n", n)
        if (n == 3) print "(a)", furrow_get_stack()
        call furrow_region_end("sweep")
    end subroutine
end module

program demo
    use furrow
    use solver
    implicit none
    type(furrow_handle) :: hot
    integer :: i
    integer, pointer :: nowhere => null()
    hot = furrow_region_handle("hot   ")
    do i = 1, 3
        call furrow_handle_begin(hot)
        call step(i)
        call furrow_handle_end(hot)
    end do
    call furrow_pause()
    call step(1)
    call furrow_resume()
    call furrow_mark("done  ")
    if (command_argument_count() > 0) call step(nowhere)
end program
