module heat
  implicit none
  interface
    module subroutine relax()
    end subroutine
  end interface
contains
  subroutine step()
    call inner()
  contains
    subroutine inner() ! of step
    end subroutine
  end subroutine
end module

submodule (heat) details
contains
  subroutine sweep()
  end subroutine
  module subroutine relax() ! the definition
    call sweep()
  end subroutine
end submodule

subroutine legacy()
  call inner()
contains
  subroutine inner() ! of legacy
  end subroutine
end subroutine

program simulate
  use heat
  call step()
  call relax()
  call legacy()
  call in_c()
end program
