import tripling;
int tripled(int x) { return x.scaled(); }
