module shape_tools;
__include area;
#define HIDDEN 1
public int perimeter(int side) { return 4 * side; }
