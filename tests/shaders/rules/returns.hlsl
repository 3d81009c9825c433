// flags: -T lib_6_8
int sometimes(int x) { if (x) return 1; } // warning: W0500
int never(int x) { x++; }                 // error: E0500
