// Spares a compile that never reaches SPIRV-Tools the cost of linking it: over a hundred C++ constructors,
// and libm, which only its optimizer calls. The linker's --wrap sends the first calls here; see api/rules.mk.
// Nettle's constructor, which asks the processor what it can do, waits too: Nettle runs it on first use.

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef void Constructor(void);
extern Constructor *const late_constructors_start[], *const late_constructors_end[];

static void run_constructors(void)
{
    for (Constructor *const *each = late_constructors_start; each != late_constructors_end; each++)
        (*each)();
}

static void construct_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, run_constructors);
}

// libspirv.h defines a variable, so only one C file can include it.
void *__real_spvContextCreate(unsigned environment);
uint32_t *__real_spirv_run_optimizer(unsigned environment, bool for_size, const uint32_t *words,
                                     size_t *count);

void *__wrap_spvContextCreate(unsigned environment)
{
    construct_once();
    return __real_spvContextCreate(environment);
}

uint32_t *__wrap_spirv_run_optimizer(unsigned environment, bool for_size, const uint32_t *words,
                                     size_t *count)
{
    construct_once();
    return __real_spirv_run_optimizer(environment, for_size, words, count);
}

static void *find_in_libm(const char *name)
{
    void *library = dlopen(LIBM_SO, RTLD_LAZY), *function = library ? dlsym(library, name) : NULL;
    if (!function)
        abort();
    return function;
}

#define FORWARD(name, parameters, arguments)                                                                 \
    double __wrap_##name parameters                                                                          \
    {                                                                                                        \
        __typeof__(__wrap_##name) *function;                                                                 \
        *(void **)&function = find_in_libm(#name);                                                           \
        return function arguments;                                                                           \
    }
#define UNARY(name) FORWARD(name, (double x), (x))
#define BINARY(name) FORWARD(name, (double x, double y), (x, y))

// clang-format off
UNARY(acos) UNARY(asin) UNARY(atan) UNARY(cos) UNARY(sin) UNARY(tan)
UNARY(exp) UNARY(exp2) UNARY(log) UNARY(log2) UNARY(sqrt)
BINARY(atan2) BINARY(pow)
    // clang-format on
