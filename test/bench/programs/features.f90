! As features.c.
program features
    use furrow
    implicit none
    character(len=32) :: feature, name
    integer :: count, number

    call get_command_argument(1, feature)
    call get_command_argument(2, name)
    read (name, *) count
    do number = count, 1, -1
        write (name, '(a, i0)') "name ", number
        select case (feature)
        case ("regions")
            call furrow_region_begin(name)
            call furrow_region_end(name)
        case ("counters")
            call furrow_counter(name, number)
        case ("marks")
            call furrow_mark(name)
        case ("pauses")
            call furrow_pause()
            call furrow_resume()
        case default
            call furrow_region_begin(name)
            if (index(furrow_get_stack(), trim(name)) == 0) error stop
            call furrow_region_end(name)
        end select
    end do
end program
