// Resources flow through selections, loops, arrays, structs and static variables.
// run: spirv wgsl
// input choice: 1 0 3
// input a: 10 11
// input b: 20 21
// expect left: 0 0
// expect right: 7 5
// expect output: 10 21 20 11 20 2
StructuredBuffer<int> choice, a, b;
RWStructuredBuffer<int> left, right, output;

struct View { StructuredBuffer<int> items; int start; }
static StructuredBuffer<int> current;

View pick(int which)
{
    if (which == 0)
        return { a, 1 };
    return { b, 0 };
}

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    StructuredBuffer<int> selected = choice[0] != 0 ? a : b;
    output[0] = selected[0];

    StructuredBuffer<int> both[2] = { a, b };
    output[1] = both[choice[0]][1];

    StructuredBuffer<int> front = a, back = b;
    for (int i = 0; i < choice[2]; i++)
    {
        let old = front;
        front = back;
        back = old;
    }
    output[2] = front[0];

    View view = pick(choice[1]);
    output[3] = view.items[view.start];

    current = a;
    if (choice[0] == 1)
        current = b;
    output[4] = current[0];

    RWStructuredBuffer<int> target = choice[1] != 0 ? left : right;
    target[0] = 7;
    target[1] += 5;

    uint count, stride;
    selected.GetDimensions(count, stride);
    output[5] = count;
}
