#language slang 2025
interface IShape { float area(); }
struct Square : IShape { float area() { return 1; } }
struct Circle : IShape { float area() { return 3; } }
float measure<T : IShape>(T shape) { return shape.area(); }
void grow(inout IShape shape) {}

float use(IShape shape)
{
    IShape unset;
    Square square;
    grow(square);                      // error: E0322
    return unset.area()                // error: E0501
           + measure(shape);           // error: E0460
}
