// What the optimizer turns into odd widths, masks of i1, intrinsics and tables.
kernel void helper(global uint *out, uint n)
{
    out[15] = n + 1;
}

kernel void test(global const uint *input, global uint *output)
{
    size_t id = get_global_id(0);
    global uint *out = output + 16 * id;
    uint a = input[id], b = input[id + 16];

    uint sum = 0;
    for (uint i = 0; i < a % 1000; i++)
        sum += i * i;
    ulong wide = 0;
    for (ulong i = 0; i < b % 1000; i++)
        wide += i;
    out[0] = sum + wide;

    switch (a & 7) {
    case 0: out[1] = b; break;
    case 1:
    case 4: out[2] = b; // falls through
    case 2: out[3] = 3; break;
    case 7: return;
    }
    uint4 v = vload4(id, input);
    out[4] = v.x > b && v.y > b && v.z > b && v.w > b;
    out[5] = a << 24 | (a & 0xff00) << 8 | (a >> 8 & 0xff00) | a >> 24;
    out[6] = a << (b & 31) | a >> (-b & 31);
    out[7] = a + b < a ? ~0u : a + b;
    out[8] = b && a * b / b != a;
    out[9] = ((int)a > (int)b) - ((int)a < (int)b);
    out[10] = (a & (a - 1)) == 0;
    helper(out, b);
}
