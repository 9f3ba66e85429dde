// The compiled sampler.bpf.c, as bytes of this program.
  .section .rodata
  .balign 8
  .globl gmpbench_sampler_object, gmpbench_sampler_object_size
gmpbench_sampler_object:
  .incbin SAMPLER_OBJECT
1:
  .balign 8
gmpbench_sampler_object_size:
  .quad 1b - gmpbench_sampler_object
  .section .note.GNU-stack, "", %progbits
