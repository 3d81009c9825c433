// compile: spirv
template <typename T> struct Box { T value; };
template <template <typename> class Holder> struct Wrong { Holder field; }; // error: a type is needed
template <template <typename> class Holder> struct Right { Holder<int> field; };

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    Wrong<Box> wrong = {1};
    Right<int> right;       // error: E0343
    Box<Box> nested;        // error: E0343
    vector<Box, 2> pair;    // error: E0309
}
