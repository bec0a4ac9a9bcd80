// What a program gets in place of the runtime library when it is started without `wavelift exec`.
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static void refuse(void) {
  fprintf(stderr, "wavelift: this program was built by `wavelift cc`; start it with `wavelift exec %s`\n",
          program_invocation_name);
  _exit(2);
}

#define ENTRY(name) void name(void) __attribute__((alias("refuse")));
