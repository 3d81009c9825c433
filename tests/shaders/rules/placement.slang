associatedtype Loose;               // error: E0202 cannot be declared in a module
__init() {}                         // error: E0202
struct Outer { interface IInner {} } // error: E0202
