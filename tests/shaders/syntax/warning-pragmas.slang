#define A 1
#define A 2 // warning: W0131
#pragma warning(push)
#pragma warning(disable : 15400)
#define A 3
int separator;
#pragma warning(pop)
#pragma warning(error : 15400)
#define A 4 // error: W0131
