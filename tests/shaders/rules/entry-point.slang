[shader("compute")] [DerivativeGroupQuad] [numthreads(3, 2, 1)]
[WaveSize(12)] // error: E0521
void main()    // error: E0521 even number
{
    discard;   // error: E0520
}
