implementing shape_tools;
#ifndef HIDDEN
public int area(int side) { return SCALE * side * side; }
#endif
