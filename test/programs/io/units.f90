! Writes a formatted, an unformatted and a stream file, and reads each back.
program units
  implicit none
  real(8) :: values(50000), back(50000)
  integer :: i
  values = [(real(i, 8), i = 1, size(values))]
  call formatted()
  call binary('unformatted', 'sequential')
  call binary('stream', 'stream')
  print '(a)', 'done'
contains
  subroutine formatted()
    integer :: unit
    open(newunit=unit, file='formatted')
    write(unit, '(5f10.1)') values
    rewind(unit)
    read(unit, *) back
    close(unit)
    if (any(abs(back - values) > 0)) error stop
  end subroutine

  subroutine binary(name, access)
    character(*), intent(in) :: name, access
    integer :: unit
    open(newunit=unit, file=name, form='unformatted', access=access)
    write(unit) values
    close(unit)
    open(newunit=unit, file=name, form='unformatted', access=access, action='read')
    read(unit) back
    close(unit)
    if (any(abs(back - values) > 0)) error stop
  end subroutine
end program
