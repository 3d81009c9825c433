// Parts of a property or subscript are written by reading it, changing the copy and setting it.
// run: spirv wgsl
// expect output: 1 20 2 1 13 1 8 7
RWStructuredBuffer<int> output;

struct Box {
    int2 stored;
    int writes;
    property int2 doubled {
        get { return stored * 2; }
        set { stored = newValue / 2; writes++; }
    }
}

struct Row {
    int items[3];
    __subscript(int index) -> int {
        get { return items[index]; }
        set { items[index] = newValue; }
    }
}

void bump(inout int x) { x += 2; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    Box box = {int2(1, 2), 0};
    box.doubled.y = 40;
    output[0] = box.stored.x;
    output[1] = box.stored.y;
    bump(box.doubled.x);
    output[2] = box.writes;

    Row row = {{1, 3, 5}};
    int i = 0;
    row[++i] += 10;
    output[3] = row[0];
    output[4] = row[1];
    output[5] = i;

    box.doubled.yx = int2(14, 16);
    output[6] = box.stored.x;
    output[7] = box.stored.y;
}
