extension int { int scaled() { return this * 3; } }
