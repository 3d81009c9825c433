RWStructuredBuffer<int> output;

[numthreads(1, 1, 1)]
void main()
{
    int a = 1 +;                           // error: E0200 expected an expression
    for (int i = 0; i < 3 i++) { a += i; } // error: E0200
    if (a > 1 { a = 2; } else { a = 3; }   // error: E0200 expected ')'
    output[0] = a                          // error: E0200 expected ';'
}
