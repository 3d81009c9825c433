// A struct that points to its own type, and arithmetic on pointers.
// run: spirv
// input first: &second 1 _
// input second: 0l 20 _
// input numbers: 5 6 7
// input roots: &first &numbers
// expect output: 21 7
// expect numbers: 5 60 7
struct Node { Node *next; int value; };
struct Roots { Node *list; int *numbers; };
ConstantBuffer<Roots> roots;
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int sum = 0;
    for (Node *node = roots.list; sum < 21; node = node->next)
        sum += node->value;
    output[0] = roots.list->next->next == nullptr ? sum : 0;
    output[1] = *(roots.numbers + 2);
    roots.numbers[1] = 60;
}
