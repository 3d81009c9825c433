extension int { int scaled() { return this * 2; } }
