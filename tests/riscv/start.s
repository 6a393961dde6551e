# Makes each call in the table `calls`, whose rows are a function and a0 to a7, and writes a0 and a1 to standard output.
# Exits with 1 if a function breaks the calling convention.

	.macro for_each_saved action
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	\action \n
	.endr
	.endm

	.macro mark n
	li s\n, 0x5a5a5a00 + \n
	.endm

	.macro check n
	li t0, 0x5a5a5a00 + \n
	bne s\n, t0, broken
	.endm

	.text
	.globl _start
_start:
	# No function may touch gp, tp, or the stack above sp.
	la gp, calls
	addi sp, sp, -16
	mv tp, sp
	sw sp, 0(sp)
next:
	lw t0, 0(gp)
	beqz t0, done
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7
	lw a\n, 4 + 4 * \n(gp)
	.endr
	for_each_saved mark
	jalr t0
	for_each_saved check
	bne sp, tp, broken
	lw t0, 0(sp)
	bne t0, sp, broken

	sw a0, 8(sp)
	sw a1, 12(sp)
	li a0, 1
	addi a1, sp, 8
	li a2, 8
	li a7, 64  # write
	ecall
	addi gp, gp, 36
	j next
done:
	li a0, 0
	j exit
broken:
	li a0, 1
exit:
	li a7, 93  # exit
	ecall
