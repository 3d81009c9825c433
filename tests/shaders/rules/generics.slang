interface IBox<T> {}
struct Plain {}
void byStruct<T : Plain>() {}                    // error: E0441 not an interface
void byFloat<let F : float>() {}                 // error: E0440
void afterPack<each T, U>() {}                   // error: E0440
void early<B : IBox<T>, T>() {}                  // error: E0441 declared after
void fixed<T>() where int : IInteger {}          // error: E0441
