module library;
public struct Sealed { public int value; __init(float x) { value = 1; } }
public DifferentialPair<float> rule(DifferentialPair<float> x) { return x; }
