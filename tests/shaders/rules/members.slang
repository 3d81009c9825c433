interface IShape {
    static const int corners = 3;  // error: E0401
    float area() { return 0; }
}
struct Square : IShape {
    static const int corners = 4;
    float area() { return 1; }     // error: E0404
}
extension Square { int extra; }    // error: E0400
extension IShape {}                // error: E0407
extension<T> Square {}             // error: E0407 cannot be inferred
