subroutine in_c()
end subroutine
