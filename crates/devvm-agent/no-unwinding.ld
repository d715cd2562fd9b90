/* A released agent aborts on a panic and has no symbols. So it has no use for the tables by which
   a stack is unwound, which would be an eighth of its size. */
SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT AFTER .text;
