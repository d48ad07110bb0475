/* gcc's hooks after inlining: -pg -mfentry -minstrument-return=call. The compiler does not know
 * that they are calls, so they must leave every register as it was. */
#if defined(__x86_64__)

/* x87, SSE, AVX and AVX-512, which end below this offset in the standard layout. */
#define VECTOR_STATE 0xe7
#define VECTOR_STATE_BYTES 2688
#define XSAVE_HEADER 512

/* As in struct call, but for the subject. */
.macro describe_call
    mov 8(%rbp), %rdi
    lea 16(%rbp), %rsi
    mov 16(%rbp), %rdx
.endm

.macro hook name, quick, slow
    .globl \name
    .type \name, @function
    .p2align 5
\name:
    .cfi_startproc
    endbr64
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\register
    .endr
    describe_call
    call \quick
    test %al, %al
    jz 2f
1:
    .cfi_remember_state
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\register
    .endr
    pop %rbp
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_restore_state
2:
    call fentry_way_to_save
    push %rax
    sub $VECTOR_STATE_BYTES, %rsp
    and $-64, %rsp
    test %al, %al
    jz 3f
    .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
    movq $0, XSAVE_HEADER + \offset(%rsp)
    .endr
    mov $VECTOR_STATE, %eax
    xor %edx, %edx
    cmpb $1, -80(%rbp)
    je 7f
    xsavec64 (%rsp)
    jmp 4f
7:  xsave64 (%rsp)
    jmp 4f
3:  fxsave64 (%rsp)
4:  emms
    describe_call
    call \slow
    cmpb $0, -80(%rbp)
    jz 5f
    mov $VECTOR_STATE, %eax
    xor %edx, %edx
    xrstor64 (%rsp)
    jmp 6f
5:  fxrstor64 (%rsp)
6:  lea -72(%rbp), %rsp
    jmp 1b
    .cfi_endproc
    .size \name, . - \name
.endm

    .text
    hook __fentry__, fentry_enter_quickly, fentry_enter_slowly
    hook __return__, fentry_leave_quickly, fentry_leave_slowly

    /* Their own addresses, whatever the names above are bound to. */
    .globl own_fentry, own_return
    .hidden own_fentry, own_return
    .set own_fentry, __fentry__
    .set own_return, __return__
#endif

    .section .note.GNU-stack, "", %progbits
