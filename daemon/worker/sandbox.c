// A worker's sandbox: resource limits, and a seccomp filter that leaves it its socket and memory.

#include "daemon/worker/protocol.h"

#include "core/base/arena.h"

#include <errno.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

// Beyond what a compile's arena may take: the program, its stack, the sources and the validator.
enum { HEADROOM = 512 << 20, STACK_SIZE = 64 << 20 };

static const int harmless[] = {
    SCMP_SYS(brk),           SCMP_SYS(munmap),       SCMP_SYS(mremap),
    SCMP_SYS(madvise),       SCMP_SYS(futex),        SCMP_SYS(exit),
    SCMP_SYS(exit_group),    SCMP_SYS(rt_sigreturn), SCMP_SYS(rt_sigprocmask),
    SCMP_SYS(clock_gettime), SCMP_SYS(getrandom),    SCMP_SYS(restart_syscall),
    SCMP_SYS(sigaltstack),
};

static bool limit_resources(size_t memory_limit)
{
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_max >= STACK_SIZE)
        setrlimit(RLIMIT_STACK, &(struct rlimit){STACK_SIZE, STACK_SIZE});
#ifdef KILN_VERIFY
    (void)memory_limit; // test builds may have a sanitizer, whose shadow memory takes terabytes of addresses
#else
    if (setrlimit(RLIMIT_AS, &(struct rlimit){memory_limit + HEADROOM, memory_limit + HEADROOM}) != 0 &&
        errno != EPERM)
        return false;
#endif
    return setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0;
}

static bool allow_if(scmp_filter_ctx filter, int call, struct scmp_arg_cmp condition)
{
    return seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, call, 1, &condition) == 0;
}

// Other calls fail instead of killing, because libc makes a few that it can do without.
bool sandbox_enter(size_t memory_limit)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    bool ok = filter && limit_resources(memory_limit);
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        ok = ok && seccomp_rule_add(filter, SCMP_ACT_ALLOW, harmless[i], 0) == 0;
    ok = ok && allow_if(filter, SCMP_SYS(read), SCMP_A0(SCMP_CMP_EQ, WORKER_SOCKET, 0)) &&
         allow_if(filter, SCMP_SYS(write), SCMP_A0(SCMP_CMP_EQ, WORKER_SOCKET, 0)) &&
         allow_if(filter, SCMP_SYS(write), SCMP_A0(SCMP_CMP_EQ, STDERR_FILENO, 0)) &&
         allow_if(filter, SCMP_SYS(mmap), SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)) &&
         allow_if(filter, SCMP_SYS(mprotect), SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)) &&
         seccomp_load(filter) == 0;
    seccomp_release(filter);
    return ok;
}
