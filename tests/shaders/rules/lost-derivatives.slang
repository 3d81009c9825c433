float opaque(float x) { return x; }
static float saved;

[Differentiable] float onPurpose(float x) { saved = detach(x); return x * no_diff opaque(x); }
[Differentiable] float ofConstant(float x) { return x * opaque(2); }
[Differentiable] float onlyCompared(float x) { return opaque(x) > 1 ? x : 0; }

[Differentiable] float throughVariables(float x)
{
    float y = 2 * x;
    float z = opaque(y); // error: E0480 'opaque' is not
    return z + 1;
}

[Differentiable] float intoMemory(float x)
{
    saved = x; // error: E0480 detach
    return x;
}
