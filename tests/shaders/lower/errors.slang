// An error passes through callers, running what they deferred, to the handler of its type.
// run: spirv wgsl
// expect output: 6 -2 2 4
RWStructuredBuffer<int> output;

enum Fault { Small = 1, Large = 2 }

int checked(int x) throws Fault
{
    if (x > 5)
        throw Fault.Large;
    return x;
}

int twice(int x) throws Fault
{
    defer output[2] += 1;
    return 2 * (try checked(x));
}

int attempt(int x)
{
    do {
        return try twice(x);
    } catch (fault: Fault) {
        return -int(fault);
    }
}

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int zero = output[0];
    output[0] = attempt(zero + 3);
    output[1] = attempt(zero + 9);
    do {
        for (int i = zero;; i = try checked(i + 1)) {
            if (i % 2 == 0)
                continue;
            output[3] += 1 + i / 5;
        }
    } catch {
    }
}
