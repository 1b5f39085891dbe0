// The assembler finds the archive in the build folder.
__asm__(".section .rodata.runnel_builtin_archive, \"a\"\n"
        ".balign 8\n"
        ".globl runnel_builtin_archive\n"
        ".hidden runnel_builtin_archive\n"
        "runnel_builtin_archive:\n"
        ".incbin \"library.archive\"\n"
        ".previous\n");
