// Dispatch through properties, subscripts, constants, out parameters and errors.
// run: spirv wgsl
// input o: 0 5 0 4 0 1 0 0
// expect o: -1 5 0 4 19 1 12 12
RWStructuredBuffer<int> o;

enum Fault { TooLarge }

interface IItem {
    static const int kind;
    property int amount { get; set; }
    __subscript(int index) -> int { get; }
    int take(int count, out float share) throws Fault;
    This twice();
}

struct Plain : IItem {
    static const int kind = 3;
    int amount;
    __subscript(int index) -> int { get { return index; } }
    This twice() { return {amount * 2}; }

    int take(int count, out float share) throws Fault
    {
        share = 1;
        if (count > 3)
            throw Fault.TooLarge;
        return count;
    }
}

struct Rounded : IItem {
    static const int kind = 4;
    float exact;
    property int amount { get { return int(exact); } set { exact = newValue; } }
    __subscript(int index) -> int { get { return -index; } }
    This twice() { return this; }
    int take(int count, out float share) throws Fault { share = 2; return -count; }
}

static IItem spare = Plain(1);
groupshared IItem shelf[2];

void make(out IItem item, int amount)
{
    if (amount > 0)
        item = Plain(amount);
    else
        item = Rounded(2);
}

void bump(inout IItem item) { item.amount += 1; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    IItem item;
    make(item, o[1]);
    bump(item);
    bump(spare);
    shelf[0] = item;
    item = shelf[o[2]].twice();

    float share;
    do {
        o[0] = try item.take(o[3], share);
    } catch {
        o[0] = -1;
    }
    o[4] = item.kind + item[2] + spare.amount + item.amount;
    IItem chosen = o[5] > 0 ? item : spare;
    o[6] = chosen.amount;
    o[7] = makeTuple(item, 1)._0.amount;
}
