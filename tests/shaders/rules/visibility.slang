module visibility;
struct Hidden { public int value; }  // error: E0405 cannot be more visible
public Hidden reveal() { return {}; } // error: E0405 that it mentions
private static int counter;          // error: E0405
