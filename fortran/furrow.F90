! Furrow's API for Fortran: the routines of furrow.h. Trailing blanks of a name do not count.
!
! For another compiler than the one Furrow was built with, compile this file with the program,
! without instrumentation. With -DFURROW_DISABLE its routines are empty and need no library.
module furrow
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
    implicit none
    private

    public :: furrow_region_begin, furrow_region_end
    public :: furrow_region_handle, furrow_handle_begin, furrow_handle_end
    public :: furrow_pause, furrow_resume, furrow_get_stack, furrow_counter, furrow_mark

    type, public, bind(c) :: furrow_handle
        private
        type(c_ptr) :: region = c_null_ptr
    end type

    interface furrow_counter
        module procedure counter_real64, counter_real32, counter_int64, counter_int32
    end interface

#ifndef FURROW_DISABLE
    interface
        type(c_ptr) function c_region_handle(name, length) &
            bind(c, name="furrow_region_handle_sized")
            import
            character(kind=c_char), intent(in) :: name(*)
            integer(c_size_t), value :: length
        end function

        subroutine furrow_handle_begin(region) bind(c)
            import
            type(furrow_handle), value :: region
        end subroutine

        subroutine furrow_handle_end(region) bind(c)
            import
            type(furrow_handle), value :: region
        end subroutine

        subroutine furrow_pause() bind(c)
        end subroutine

        subroutine furrow_resume() bind(c)
        end subroutine

        type(c_ptr) function c_get_stack() bind(c, name="furrow_get_stack")
            import
        end function

        integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
            import
            type(c_ptr), value :: text
        end function

        subroutine c_counter(name, length, value) bind(c, name="furrow_counter_sized")
            import
            character(kind=c_char), intent(in) :: name(*)
            integer(c_size_t), value :: length
            real(c_double), value :: value
        end subroutine

        subroutine c_mark(text, length) bind(c, name="furrow_mark_sized")
            import
            character(kind=c_char), intent(in) :: text(*)
            integer(c_size_t), value :: length
        end subroutine
    end interface
#endif

contains

#ifdef FURROW_DISABLE
    subroutine furrow_handle_begin(region)
        type(furrow_handle), value :: region
    end subroutine

    subroutine furrow_handle_end(region)
        type(furrow_handle), value :: region
    end subroutine

    subroutine furrow_pause()
    end subroutine

    subroutine furrow_resume()
    end subroutine
#endif

    type(furrow_handle) function furrow_region_handle(name) result(handle)
        character(*), intent(in) :: name
        handle%region = c_null_ptr
#ifndef FURROW_DISABLE
        handle%region = c_region_handle(name, len_trim(name, c_size_t))
#endif
    end function

    subroutine furrow_region_begin(name)
        character(*), intent(in) :: name
        call furrow_handle_begin(furrow_region_handle(name))
    end subroutine

    subroutine furrow_region_end(name)
        character(*), intent(in) :: name
        call furrow_handle_end(furrow_region_handle(name))
    end subroutine

    function furrow_get_stack() result(stack)
        character(:), allocatable :: stack
#ifdef FURROW_DISABLE
        stack = ""
#else
        character(kind=c_char), pointer :: letters(:)
        type(c_ptr) :: text
        integer :: i
        text = c_get_stack()
        call c_f_pointer(text, letters, [c_strlen(text)])
        allocate (character(size(letters)) :: stack)
        do i = 1, size(letters)
            stack(i:i) = letters(i)
        end do
#endif
    end function

    subroutine counter_real64(name, value)
        character(*), intent(in) :: name
        real(real64), intent(in) :: value
#ifndef FURROW_DISABLE
        call c_counter(name, len_trim(name, c_size_t), value)
#endif
    end subroutine

    subroutine counter_real32(name, value)
        character(*), intent(in) :: name
        real(real32), intent(in) :: value
        call counter_real64(name, real(value, real64))
    end subroutine

    subroutine counter_int64(name, value)
        character(*), intent(in) :: name
        integer(int64), intent(in) :: value
        call counter_real64(name, real(value, real64))
    end subroutine

    subroutine counter_int32(name, value)
        character(*), intent(in) :: name
        integer(int32), intent(in) :: value
        call counter_real64(name, real(value, real64))
    end subroutine

    subroutine furrow_mark(text)
        character(*), intent(in) :: text
#ifndef FURROW_DISABLE
        call c_mark(text, len_trim(text, c_size_t))
#endif
    end subroutine
end module
